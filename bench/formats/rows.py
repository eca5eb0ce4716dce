"""What a format yields: figures as the harness printed them, before they become results."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from bench.model import Better, Status

REPORTED = "reported"
"""The statistic of a figure whose source doesn't say how it came about."""

_RANGE = re.compile(r"(?:±|\+/?-|stddev:)? ?(\d[\d,]*(?:\.\d+)?(?:[eE][-+]?\d+)?) ?(%?)")


class Row(NamedTuple):
    """One figure of one case. Rows that agree in name, scope and metric are repetitions.

    A tuple, because a large history makes a million of them and a frozen dataclass is five times slower.
    """

    name: str
    value: float = math.nan
    unit: str = "s"
    statistic: str = "mean"
    metric: str | None = None
    """None for a case's main figure, which is named after its unit."""
    better: Better | None = None
    """None where the unit decides."""
    exact: bool = False
    muted: bool = False
    samples: Sequence[float] = ()
    mean: float | None = None
    spread: tuple[float, float] | None = None
    status: Status = Status.OK
    message: str | None = None
    notes: tuple[str, ...] = ()
    printed_range: str | None = None
    extra: str | None = None
    """What github-action-benchmark stores as this figure's `range` and `extra`."""

    scope: str = ""
    """The program, package or job. It joins the name only where two cases would otherwise share one."""
    facts: Mapping[str, str] = MappingProxyType({})
    former_name: str | None = None
    """Another name under which its history may be stored, such as github-action-benchmark's."""
    workload: str | None = None
    benchmark: str | None = None
    axes: Mapping[str, int | float | str] = MappingProxyType({})

    def beside(self, metric: str, value: float, unit: str, better: Better | None = None) -> "Row":
        """A further figure of the same case."""
        return self._replace(
            metric=metric,
            value=value,
            unit=unit,
            better=better,
            exact=False,
            statistic="mean",
            samples=(),
            mean=None,
            spread=None,
            printed_range=None,
        )

    def failed(self, message: str) -> "Row":
        return self._replace(status=Status.ERROR, message=message)

    def skipped(self, message: str) -> "Row":
        return self._replace(status=Status.SKIPPED, message=message)

    def unjudged_if_zero(self) -> "Row":
        """For a harness that rounds a time, or takes its own overhead off it. Its zero is no speed-up."""
        if self.value:
            return self
        return self._replace(
            better=Better.UNKNOWN, notes=("too fast for its harness to time, so not judged",)
        )


def grouped_number(text: str) -> float:
    """As harnesses print one: `1,234.5`."""
    return float(text.replace(",", ""))


def around(value: float, margin: float) -> tuple[float, float]:
    """The range `value` ± `margin`, which doesn't pass below zero unless the value does."""
    return (max(value - margin, 0.0) if value >= 0 else value - margin), value + margin


def parse_range(value: float, text: object) -> tuple[float, float] | None:
    """A range such as `± 3`, `+/- 2,802` or `5%`. It is free text, so anything else is no range."""
    if not (match := _RANGE.fullmatch(str(text).strip())):
        return None
    margin = grouped_number(match[1])
    return around(value, abs(value) * margin / 100 if match[2] else margin)


def machine(cpu: str | None, threads: int | None = None) -> dict[str, str]:
    """A testbed's facts. A thread count alone identifies no machine."""
    if not cpu or cpu.lower().startswith("unknown"):
        return {}
    return {"cpu": " ".join(cpu.split())} | ({"threads": str(threads)} if threads else {})


def numbered(rows: Iterable[Row]) -> Iterator[Row]:
    """For a harness that never repeats a case: a name seen again is another case, `name #2`."""
    seen: dict[tuple[str, str, str | None], int] = {}
    for row in rows:
        key = row.name, row.scope, row.metric
        seen[key] = seen.get(key, 0) + 1
        yield row if seen[key] == 1 else row._replace(name=f"{row.name} #{seen[key]}")
