"""C++: Catch2's XML reporter, versions 2 and 3."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError, fromstring

from bench.formats.harnesses.catch2 import with_failure
from bench.formats.kinds import TextFormat
from bench.formats.rows import Row, around, numbered
from bench.formats.source import MAX_DEPTH, Source

_START = r"^<(Catch2TestRun|Catch)[ >]"
_SECTIONS = ("Group", "TestCase", "Section")
_FAULTS = ("Exception", "FatalErrorCondition", "Failure")


def read(source: Source) -> Iterator[Row]:
    return numbered(row for root in _reports(source) for row in _rows(root, [], source, may_fail=False))


def _reports(source: Source) -> Iterator[Element]:
    """From the root element on, so that no entity can be declared."""
    end = 0
    while start := re.compile(_START, re.MULTILINE).search(source.text, end):
        closing = f"</{start[1]}>"
        if (end := source.text.find(closing, start.end())) < 0:
            raise source.error("the XML is cut short", source.last_line)
        try:
            yield fromstring(source.text[start.start() : end] + closing)
        except ParseError as error:
            line = source.text.count("\n", 0, start.start()) + error.position[0]
            raise source.error(f"invalid XML: {str(error).partition(':')[0]}", line) from None


def _rows(node: Element, titles: list[str], source: Source, *, may_fail: bool) -> Iterator[Row]:
    if len(titles) > MAX_DEPTH:
        raise source.error(f"the XML is nested more than {MAX_DEPTH} levels deep")
    scope = " / ".join(filter(None, titles))
    may_fail |= node.find("OverallResult[@success='true']") is not None
    rows = [_benchmark(benchmark, scope, source) for benchmark in node.iterfind("BenchmarkResults")]
    fault = next(filter(None, map(_fault, node)), None)
    yield from with_failure(rows, scope, fault, expected=may_fail)
    for child in node:
        if child.tag in _SECTIONS:
            title = "" if child.tag == "Group" else child.get("name", "").strip()
            yield from _rows(child, [*titles, title], source, may_fail=may_fail)


def _benchmark(node: Element, scope: str, source: Source) -> Row:
    case = Row(node.get("name", "").strip(), unit="ns", scope=scope)
    if (failure := node.find("failed")) is not None:
        return case.failed(failure.get("message", ""))
    try:
        mean, deviation = (
            float(one.get("value", "")) for tag in ("mean", "standardDeviation") for one in node.iterfind(tag)
        )
    except ValueError:
        raise source.error(f"'{case.name}' lacks its mean or deviation") from None
    return case._replace(value=mean, spread=around(mean, deviation) if deviation else None).unjudged_if_zero()


def _fault(node: Element) -> str | None:
    if node.tag not in _FAULTS and not (node.tag == "Expression" and node.get("success") == "false"):
        return None
    if "NOFAIL" in node.get("type", "") or node.get("type", "").startswith("CHECKED_"):
        return None
    words = " ".join((node.findtext("Original") or node.text or "").split())
    what = f"{node.get('type')}( {words} )" if node.tag == "Expression" else words
    return f"{node.get('filename')}:{node.get('line')}: {what}"


FORMAT = TextFormat("the XML of its --reporter xml", _START, read, suffixes=(".xml",))
