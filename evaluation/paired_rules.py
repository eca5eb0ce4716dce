"""The paired test's error rates on simulated noise, which do not depend on this machine's load.

Seed 0 served to choose the constants in bench/stats/paired.py. The default seed was first used afterwards.
"""

import math
import random
from collections.abc import Callable, Iterator
from statistics import fmean

import click

from bench.model import Comparison, Result, Verdict
from bench.stats.paired import LOOKS, TRIMMED_SHARE, PairedTest, round_ratio
from evaluation.tables import Row, print_table, share

_CASES = 8
_KERNEL_ROUNDS = 16
"""About what a kernel's default budget pays for."""

Draw = Callable[[random.Random], float]

_ROUND_NOISE: dict[str, Draw] = {
    "normal": lambda rng: rng.gauss(0, 1),
    "heavy tails": lambda rng: rng.gauss(0, 0.6) / math.sqrt(rng.gammavariate(1.5, 2) / 3),
    "two modes": lambda rng: rng.choice((-0.9, 0.9)) + rng.gauss(0, 0.4),
}
_LOADS = {"quiet": 0.0, "8% of runs loaded": 0.08, "35% of runs loaded": 0.35}


def kernel(
    rng: random.Random, noise: Draw, size: float, change: float, tolerance: float = 0.01
) -> Comparison:
    test = PairedTest(tolerance, _CASES)
    while test.needs_round:
        test.add(change * math.exp(size * noise(rng)))
        if test.rounds == _KERNEL_ROUNDS:
            test.end_budget()
    return test.conclude(Result(name="kernel", value=1.0, tolerance=tolerance))


def program(rng: random.Random, loaded: float, change: Draw, pairs: int, trim: float) -> Comparison:
    def run() -> float:
        return rng.lognormvariate(0, 0.01) * (rng.uniform(1.3, 2.3) if rng.random() < loaded else 1)

    test = PairedTest(0.01, trim=trim)
    while test.needs_round:
        head, base = [run() * change(rng) for _ in range(pairs)], [run() for _ in range(pairs)]
        test.add(round_ratio(head, base), fmean(head) / fmean(base), pairs)
        if test.rounds == LOOKS[-1]:
            test.end_budget()
    return test.conclude(Result(name="program", value=1.0))


def row(title: str, outcomes: list[bool], least: float = 0, most: float = 1) -> Row:
    target = f"≥ {least:.0%}" if least else f"≤ {most:.0%}"
    return title, target, share(outcomes), least <= fmean(outcomes) <= most


def kernel_rows(rng: random.Random, count: int) -> Iterator[Row]:
    for name, noise in _ROUND_NOISE.items():
        suites = [[kernel(rng, noise, 0.08, 1) for _ in range(_CASES)] for _ in range(count)]
        alarms = [any(one.verdict is Verdict.SLOWER for one in suite) for suite in suites]
        yield row(f"Suites with a false alarm, rounds with 8% noise, {name}", alarms, most=0.01)
        found = [kernel(rng, noise, 0.004, 1.01, tolerance=0.005) for _ in range(count)]
        slower = [one.verdict is Verdict.SLOWER for one in found]
        yield row(f"+1% found at a tolerance of 0.5%, rounds with 0.4% noise, {name}", slower, least=0.9)
        covered = [(one.low or 0) <= 1.01 <= (one.high or 0) for one in found]
        yield row(f"The interval covers it, {name}", covered, least=0.93)


def program_rows(rng: random.Random, count: int, trim: float) -> Iterator[Row]:
    def verdicts(loaded: float, change: Draw, pairs: int) -> list[Comparison]:
        return [program(rng, loaded, change, pairs, trim) for _ in range(count)]

    for pairs, length in ((1, "long"), (8, "short")):
        for load, loaded in _LOADS.items():
            where = f"{length} program, {load}"
            found = verdicts(loaded, lambda _: 1, pairs)
            yield row(f"False alarms, {where}", [one.verdict is Verdict.SLOWER for one in found], most=0.01)
            yield row(
                f"Unchanged is `same`, {where}", [one.verdict is Verdict.SAME for one in found], least=0.8
            )
            found = verdicts(loaded, lambda _: 1.1, pairs)
            yield row(f"+10% found, {where}", [one.verdict is Verdict.SLOWER for one in found], least=0.9)
            if not loaded:
                found = verdicts(loaded, lambda _: 1.02, pairs)
                yield row(f"+2% found, {where}", [one.verdict is Verdict.SLOWER for one in found], least=0.9)
            found = verdicts(loaded, lambda rng: 2 if rng.random() < 0.25 else 1, pairs)
            reported = sum(bool(one.mean) or one.verdict is Verdict.SLOWER for one in found)
            title = f"2× in a quarter of the runs is `same`, {where} ({reported} reported as a change)"
            yield row(title, [one.verdict is Verdict.SAME for one in found], most=0.05)


@click.command(help=__doc__)
@click.option("--count", default=1000, show_default=True, help="Simulated suites for each row.")
@click.option("--seed", default=1, show_default=True)
@click.option("--trim", default=TRIMMED_SHARE, show_default=True, help="The share of rounds cut at each end.")
@click.option("--kernels/--no-kernels", default=True)
def main(count: int, seed: int, trim: float, kernels: bool) -> None:
    rng = random.Random(seed)
    print_table([*(kernel_rows(rng, count) if kernels else ()), *program_rows(rng, count, trim)])


if __name__ == "__main__":
    main()
