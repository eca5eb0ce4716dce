"""The history rule on seeded noise, by the size of the suite and of its history, and on exact counts."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import click
import numpy as np

from bench.model import Commit, Result, Run, Verdict
from bench.stats.history import against_history, shards_against_history
from bench.stats.noise import Floats
from bench.stats.window import Summary
from evaluation.tables import Row, print_table, share

NOISES: dict[str, Callable[[np.random.Generator, tuple[int, int]], Floats]] = {
    "normal": lambda rng, shape: rng.normal(0, 0.03, shape),
    "heavy tails": lambda rng, shape: 0.01 * rng.standard_t(3, shape),
    "two modes": lambda rng, shape: rng.normal(0, 0.01, shape) + 0.15 * (rng.random(shape) < 0.25),
    "unequal": lambda rng, shape: np.geomspace(0.002, 0.03, shape[1]) * rng.standard_t(3, shape),
    "drift": lambda rng, shape: rng.normal(0, 0.02, shape) + 0.002 * np.arange(shape[0])[:, None],
}
"""Logarithms of times, with a row for each run and a column for each series."""
TUNING_SEEDS = 10**6
"""Seeds from here on serve to choose constants. The published figures and the tests use lower ones."""

_SIZES = ((5, 30), (20, 4), (20, 200), (100, 30))
_TARGET_SIZE, _MOST_ALARMS = (20, 200), 0.02
_SLOWDOWNS = (1.25, 1.5)


def suite_history(times: Iterable[Iterable[float]], **fields: str) -> list[Run]:
    """A run of its own commit for each row."""
    return [
        Run(
            commit=Commit(sha=f"{number:040x}"),
            results=tuple(Result(name=f"k{at}", value=time).replace(**fields) for at, time in enumerate(row)),
        )
        for number, row in enumerate(times)
    ]


def slower_in_trial(noise: str, stored: int, series: int, seed: int, slowdown: float = 1) -> list[bool]:
    """Which series are called slower in one more run. A margin depends on the past alone."""
    times = np.exp(NOISES[noise](np.random.default_rng(seed), (stored + 1, series)))
    [run] = suite_history([(times[-1] * slowdown).tolist()])
    blank = Summary.of(run)
    window = [blank._replace(run=Run(id=f"{at:032x}"), values=row) for at, row in enumerate(times[:-1])]
    [judged] = shards_against_history([run], window, other_hardware=False, repeated=False)
    return [comparison.verdict is Verdict.SLOWER for comparison in judged.comparisons]


def false_alarm(noise: str, stored: int, series: int, seed: int) -> bool:
    return any(slower_in_trial(noise, stored, series, seed))


def slower_counts(counts: Sequence[float]) -> list[int]:
    """The commits at which a count is called slower, where no rule says that it is exact."""
    runs = suite_history([[count] for count in counts], unit="instructions")
    judged = (against_history(run, runs[:at]) for at, run in enumerate(runs))
    return [at for at, run in enumerate(judged) if run.comparisons[0].verdict is Verdict.SLOWER]


def _count_rows() -> Iterator[Row]:
    step, undone = (slower_counts([1000] * 10 + last) for last in ([1030], [900, 1000]))
    drift = slower_counts([round(1000 * 1.02**commit) for commit in range(22)])
    yield "+3% after 10 equal counts", "found", "found" if step else "not found", step == [10]
    yield "Undoing the last merge's gain", "found", "found" if undone else "not found", undone == [11]
    first = min(drift, default=22)
    yield (
        "+2% on each of 21 commits",
        "by the third",
        f"{len(drift)} found, from commit {first} on",
        first <= 3,
    )


@click.command(help=__doc__)
@click.option("--trials", default=2000, type=click.IntRange(min=20), show_default=True)
def main(trials: int) -> None:
    print("| Noise | Stored runs | Series | Runs with a false alarm | 1.25× found | 1.5× found | Target |")
    print("|---|--:|--:|---|--:|--:|---|")
    for noise in NOISES:
        for size in _SIZES:
            alarms = [false_alarm(noise, *size, seed) for seed in range(trials)]
            found = (
                np.mean([slower_in_trial(noise, *size, seed, slowdown) for seed in range(trials // 20)])
                for slowdown in _SLOWDOWNS
            )
            target = f"≤ 2%: {'met' if np.mean(alarms) <= _MOST_ALARMS else 'missed'}" * (
                size == _TARGET_SIZE
            )
            cells = [noise, *map(str, size), share(alarms), *(f"{rate:.0%}" for rate in found), target]
            print("|", " | ".join(cells), "|", flush=True)
    print()
    print_table(_count_rows())


if __name__ == "__main__":
    main()
