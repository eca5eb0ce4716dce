"""Any program: Bencher Metric Format, which gives each benchmark's figures by their measure's name."""

import re
from collections.abc import Iterator
from typing import Any

from pydantic import TypeAdapter

from bench.formats.kinds import JsonFormat, Number, Shape, has
from bench.formats.rows import REPORTED, Row
from bench.formats.source import Mentions, Source
from bench.model import Better

# The units of Bencher's own measures. The file states none.
_MEASURES = {
    "latency": Row("", unit="ns"),
    "throughput": Row("", unit="ops/s"),
    "build-time": Row("", unit="s", metric="build_time"),
    "file-size": Row("", unit="B", exact=True),
    "allocated": Row("", unit="B", metric="allocated"),
    "instructions": Row("", unit="instructions", exact=True),
    "estimated-cycles": Row("", unit="", metric="estimated_cycles", better=Better.LOWER),
}
_MUTE = re.compile(r"[-_]bencher[-_]ignore$|BencherIgnore$")


class _Metric(Shape):
    value: Number
    lower_value: Number | None = None
    upper_value: Number | None = None


def read(document: Any, source: Source) -> Iterator[Row]:
    unknown = Mentions()
    for name, measures in TypeAdapter(dict[str, dict[str, _Metric]]).validate_python(document).items():
        for measure, metric in measures.items():
            if not (case := _MEASURES.get(measure.strip().lower().replace(" ", "-"))):
                case = Row("", unit="", metric=measure)
                unknown.add(measure)
            low, high = metric.lower_value, metric.upper_value
            yield case._replace(
                name=_MUTE.sub("", name.strip()),
                muted=bool(_MUTE.search(name.strip())),
                value=metric.value,
                statistic=REPORTED,
                spread=None if low is None or high is None else (low, high),
            )
    if unknown:
        source.note_unjudged(unknown)


def _matches(document: Any) -> bool:
    benchmarks = list(document.values()) if has(document) else []
    return all(map(has, benchmarks)) and any(
        has(one, "value") for each in benchmarks for one in each.values()
    )


FORMAT = JsonFormat("Bencher Metric Format", _matches, read)
