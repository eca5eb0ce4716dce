"""One side's samples of one result, gathered over the rounds."""

import math
import statistics
from dataclasses import dataclass, field

from bench.model import Result, Status

_QUANTILES = 20


@dataclass
class Series:
    """One side's samples of one result."""

    result: Result
    """As the first round described it, or as a later one failed."""
    medians: list[float] = field(default_factory=list)
    """One for each process."""
    points: list[float] = field(default_factory=list)
    """As many from each process, however many samples it fitted in."""
    means: list[float] = field(default_factory=list)

    def add(self, result: Result, *, process_per_sample: bool) -> None:
        if result.status.failed:
            self.result = result
        notes = tuple(dict.fromkeys((*self.result.notes, *result.notes)))
        self.result = self.result.replace(notes=notes)
        if result.mean is not None:
            self.means.append(result.mean)
        if process_per_sample:
            self.medians += result.samples
            self.points += result.samples
        elif result.samples:
            self.medians.append(statistics.median(result.samples))
            self.points += _quantiles(result.samples, _QUANTILES)

    def summary(self) -> Result:
        if self.result.status is not Status.OK:
            return self.result
        low, median, high = _quantiles(tuple(self.points), 4)
        mean = statistics.fmean(self.means) if self.means else None
        return self.result.replace(value=median, low=low, high=high, samples=tuple(self.medians), mean=mean)

    def is_precise(self, precision: float) -> bool:
        if len(self.medians) < 2:
            return self.result.status is not Status.OK
        error = statistics.stdev(self.medians) / math.sqrt(len(self.medians))
        return error <= precision * abs(statistics.fmean(self.medians))


def _quantiles(values: tuple[float, ...], parts: int) -> list[float]:
    return statistics.quantiles(values if values[1:] else values * 2, n=parts, method="inclusive")
