"""Stored runs as verdicts need them: arrays of values, for a window may hold a million."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from bench.model import Better, Result, Run
from bench.stats.noise import Floats


class Traits(NamedTuple):
    """What a result measures, and how."""

    name: str
    metric: str
    unit: str
    better: Better
    statistic: str
    workload: str | None

    @classmethod
    def of(cls, result: Result) -> Self:
        return cls(result.name, result.metric, result.unit, result.better, result.statistic, result.workload)

    @property
    def key(self) -> tuple[str, str]:
        return self.name, self.metric

    def result(self, value: float, mean: float = math.nan) -> Result:
        return Result(**self._asdict(), value=value, mean=None if math.isnan(mean) else mean)


class Summary(NamedTuple):
    """A run, less all that no later verdict reads. NaN stands for no value."""

    run: Run
    """Only what identifies it."""
    traits: tuple[Traits, ...]
    values: Floats
    means: Floats

    @classmethod
    def of(cls, run: Run) -> Self:
        identity = Run(id=run.id, testbed=run.testbed, measured_at=run.measured_at, commit=run.commit)
        return cls(
            identity,
            tuple(map(Traits.of, run.results)),
            np.array([result.value for result in run.results], dtype=float),
            np.array([result.mean for result in run.results], dtype=float),
        )


class Window:
    """The values of some runs, which come oldest first, sorted into series."""

    def __init__(self, summaries: Sequence[Summary]) -> None:
        numbers: dict[Traits, int] = {}
        # Runs from an index share their tuples of traits, which then need looking up only once.
        shared = {id(summary.traits): summary.traits for summary in summaries}
        numbered = {
            identity: np.array([numbers.setdefault(one, len(numbers)) for one in traits], dtype=np.intp)
            for identity, traits in shared.items()
        }
        self._traits = list(numbers)
        self._keys = {key: at for at, key in enumerate(dict.fromkeys(one.key for one in self._traits))}
        key_numbers = np.array([self._keys[one.key] for one in self._traits], dtype=np.intp)

        of_point = np.concatenate([key_numbers[:0], *(numbered[id(one.traits)] for one in summaries)])
        values = np.concatenate([[], *(summary.values for summary in summaries)])
        means = np.concatenate([[], *(summary.means for summary in summaries)])
        measured = np.flatnonzero(~np.isnan(values))
        order = measured[np.argsort(key_numbers[of_point[measured]], kind="stable")]
        self._arrivals: NDArray[np.intp] = order
        self._trait_numbers: NDArray[np.intp] = of_point[order]
        self._values, self._means = values[order], means[order]
        self._starts = np.searchsorted(key_numbers[self._trait_numbers], range(len(self._keys) + 1)).tolist()
        counts = np.bincount(key_numbers, minlength=len(self._keys))
        self._uniform = {traits for traits in self._traits if counts[self._keys[traits.key]] == 1}

    def values_if_alike(self, result: Result) -> Floats | None:
        """The series' values, in the usual case that all were measured just as this result was."""
        return self._values[self._span(result.key)] if Traits.of(result) in self._uniform else None

    def results(self, *keys: tuple[str, str]) -> list[Result]:
        """Those of these series as one, oldest first."""
        points = np.r_[tuple(map(self._span, keys))]
        points = points[np.argsort(self._arrivals[points])]
        columns = (column[points].tolist() for column in (self._trait_numbers, self._values, self._means))
        return [
            self._traits[number].result(value, mean) for number, value, mean in zip(*columns, strict=True)
        ]

    def __contains__(self, key: tuple[str, str]) -> bool:
        return key in self._keys

    def _span(self, key: tuple[str, str]) -> slice:
        number = self._keys.get(key)
        return slice(0, 0) if number is None else slice(self._starts[number], self._starts[number + 1])
