"""Change points on labelled series, beside asv's step detection. Needs the `evaluation` dependency group."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean

import click
import numpy as np
from asv.step_detect import detect_steps

from bench.stats.changepoints import steps_in_each
from bench.stats.noise import Floats

_MARGIN = 5
_RUNS = np.arange(120)
_NOISE = 0.02
_SHAPES = {
    "A step of 4%": 0.04 * (_RUNS >= 70),
    "A step of 12%": 0.12 * (_RUNS >= 70),
    "A rise of 12% over all 120 runs": 0.12 * _RUNS / len(_RUNS),
    "A rise of 20% over 40 runs": 0.2 * np.clip(_RUNS / 40 - 1, 0, 1),
}


def labelled_series(folder: Path) -> Iterator[tuple[str, list[float], list[list[int]]]]:
    """Each series' name, its values, and the change points that each of its labellers marked."""
    labels = json.loads((folder / "tcpd/annotations.json").read_bytes())
    for name in sorted(labels):
        if (path := folder / f"tcpd/{name}.json").exists():
            yield name, json.loads(path.read_bytes())["series"][0]["raw"], list(labels[name].values())
    tigerbeetle = json.loads((folder / "otava_tigerbeetle.json").read_bytes())
    yield "tigerbeetle", tigerbeetle["series"], [tigerbeetle["sketched_by_authors"]]


def f1_score(found: Sequence[int], labellers: Sequence[Sequence[int]]) -> float:
    """Precision against all labels, and recall averaged over labellers. The start counts as a change."""
    guesses = {0, *found}
    truths = [{0, *labels} for labels in labellers]
    precision = _matches(set().union(*truths), guesses) / len(guesses)
    recall = mean(_matches(truth, guesses) / len(truth) for truth in truths)
    return 2 * precision * recall / (precision + recall)


def _matches(truth: set[int], guesses: set[int]) -> int:
    unused = set(guesses)
    for label in sorted(truth):
        if near := [(abs(guess - label), guess) for guess in unused if abs(guess - label) <= _MARGIN]:
            unused.remove(min(near)[1])
    return len(guesses) - len(unused)


def share_gradual(shape: Floats, trials: int = 500) -> float:
    """Of the new levels found in noisy copies. The shortest ramp was chosen with another seed."""
    series = np.exp(shape + np.random.default_rng(0).normal(0, _NOISE, (trials, len(shape))))
    return mean(step.gradual for steps in steps_in_each(series.tolist()) for step in steps)


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data: Path) -> None:
    print("| Series | Points | Kernelwatch: steps | F1 | asv: steps | F1 |")
    print("|---|--:|--:|--:|--:|--:|")
    scores = []
    for name, values, labellers in labelled_series(data / "changepoint"):
        ours = [step.index for step in steps_in_each([values])[0] if not step.gradual]
        theirs = [start for start, *_ in detect_steps(values)[1:]]
        our_f1, their_f1 = f1_score(ours, labellers), f1_score(theirs, labellers)
        scores.append((our_f1, their_f1))
        print(f"| {name} | {len(values)} | {len(ours)} | {our_f1:.2f} | {len(theirs)} | {their_f1:.2f} |")
    print("| Mean | | | {:.2f} | | {:.2f} |".format(*map(mean, zip(*scores, strict=True))))
    print(f"\n| In {_NOISE:.0%} noise | Called a drift |\n|---|--:|")
    for title, shape in _SHAPES.items():
        print(f"| {title} | {share_gradual(shape):.0%} |")


if __name__ == "__main__":
    main()
