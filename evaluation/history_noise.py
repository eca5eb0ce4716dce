"""False alarms of the history rule on seeded noise, by the size of the suite and of its history."""

from collections.abc import Callable, Iterable

import click
import numpy as np

from bench.model import Commit, Result, Run, Verdict
from bench.stats.history import against_history
from bench.stats.smoothing import Floats

NOISES: dict[str, Callable[[np.random.Generator, tuple[int, int]], Floats]] = {
    "normal": lambda rng, shape: rng.normal(0, 0.03, shape),
    "heavy tails": lambda rng, shape: 0.01 * rng.standard_t(3, shape),
    "two modes": lambda rng, shape: rng.normal(0, 0.01, shape) + 0.15 * (rng.random(shape) < 0.25),
    "drift": lambda rng, shape: rng.normal(0, 0.02, shape) + 0.002 * np.arange(shape[0])[:, None],
}
"""Logarithms of times, with a row for each run and a column for each series."""

_SERIES = (4, 30, 200)
_STORED = (5, 20)


def suite_history(times: Iterable[Iterable[float]]) -> list[Run]:
    """A run of its own commit for each row."""
    return [
        Run(
            commit=Commit(sha=f"{number:040x}"),
            results=tuple(Result(name=f"k{column}", value=time) for column, time in enumerate(row)),
        )
        for number, row in enumerate(times)
    ]


def false_alarm(noise: str, stored: int, series: int, seed: int) -> bool:
    times = np.exp(NOISES[noise](np.random.default_rng(seed), (stored + 1, series)))
    *window, run = suite_history(times.tolist())
    return any(
        comparison.verdict is Verdict.SLOWER for comparison in against_history(run, window).comparisons
    )


@click.command(help=__doc__)
@click.option("--trials", default=100, type=click.IntRange(min=1), show_default=True)
def main(trials: int) -> None:
    print("| Noise | Stored runs |", " | ".join(f"{series} series" for series in _SERIES), "|")
    print("|---|--:|" + "--:|" * len(_SERIES))
    for noise in NOISES:
        for stored in _STORED:
            alarms = [sum(false_alarm(noise, stored, n, seed) for seed in range(trials)) for n in _SERIES]
            print(f"| {noise} | {stored} |", " | ".join(f"{count / trials:.0%}" for count in alarms), "|")


if __name__ == "__main__":
    main()
