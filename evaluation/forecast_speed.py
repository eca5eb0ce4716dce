"""Time `kernelwatch forecast` from start to exit, and see that two runs agree.

    python -m evaluation.forecast_speed

It takes every second kernel that was set aside, with the edit of it that comes last.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from evaluation.forecast_pairs import SET_ASIDE, Pair, kernels
from evaluation.tables import print_table

_GIT = ["git", "-c", "user.name=Evaluation", "-c", "user.email=evaluation@example.invalid"]
_MOST_SECONDS = 5


def forecast_twice(pair: Pair) -> tuple[float, bool]:
    """The first run's seconds, and whether the second said the same."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        pair.base.write(folder)
        for words in (["init"], ["add", "."], ["commit", "--message", "Base"]):
            subprocess.run([*_GIT, *words], cwd=folder, check=True, capture_output=True)
        pair.head.write(folder)
        seconds, answers = [], []
        for _ in range(2):
            start = time.perf_counter()
            command = [sys.executable, "-m", "bench", "forecast", "--base", "HEAD", "--json", "out.json"]
            subprocess.run(command, cwd=folder, check=True, capture_output=True)
            seconds.append(time.perf_counter() - start)
            answers.append(json.loads((folder / "out.json").read_bytes())["forecasts"])
    return seconds[0], answers[0] == answers[1]


def main() -> None:
    seconds, agreements = zip(
        *(forecast_twice(kernel.pairs[-1]) for kernel in kernels(SET_ASIDE)[::2]), strict=True
    )
    median = statistics.median(seconds)
    figure = f"median {median:.1f} s, most {max(seconds):.1f} s"
    print_table(
        [
            (
                "A changed case",
                f"median ≤ {_MOST_SECONDS} s",
                figure,
                median <= _MOST_SECONDS,
            ),
            ("Two runs", "identical", f"{sum(agreements)} of {len(agreements)}", all(agreements)),
        ]
    )


if __name__ == "__main__":
    main()
