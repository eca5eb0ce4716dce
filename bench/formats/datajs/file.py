"""The file as a whole. A change leaves the other entries, and keys that we don't know, as they were."""

import json
import re
from collections.abc import Container, Iterable, Iterator, Mapping
from operator import attrgetter
from typing import Any, Self

from pydantic import ValidationError

from bench.formats.datajs.read import MARK, read_entries
from bench.formats.datajs.render import Charts, entry_of, suite_of
from bench.formats.datajs.series import Verbatim
from bench.formats.source import Source, invalid
from bench.formats.units import parse_unit
from bench.limits import check_size
from bench.model import Run

PREFIX = "window.BENCHMARK_DATA = "
_PREFIX = re.compile(r"\s*+(window\.BENCHMARK_DATA\s*+=\s*+)?")


class _File(Verbatim):
    entries: dict[str, list[Any]]


class DataJs:
    def __init__(
        self, fields: dict[str, Any] | None = None, origin: str = "", *, script: bool = False
    ) -> None:
        self._fields = fields or {"entries": {}}
        self._origin = origin
        self._script = script

    @classmethod
    def parse(cls, content: bytes, origin: str) -> Self:
        check_size(len(content), origin)
        source = Source(content, origin)
        prefix = _PREFIX.match(source.text)
        start = prefix.end() if prefix else 0
        if not source.text.startswith("{", start):
            raise source.error("this is no data.js, which begins with 'window.BENCHMARK_DATA = {'", 1)
        try:
            fields, end = source.decode(source.text, start)
            if source.text[end:].strip() not in ("", ";"):
                raise json.JSONDecodeError("There is more after the history's end", source.text, end)
            _File.model_validate(fields)
        except json.JSONDecodeError as error:
            raise source.syntax_error(error) from None
        except ValidationError as error:
            raise invalid(origin, error) from None
        return cls(dict(fields), origin, script=bool(prefix and prefix[1]))

    def __bytes__(self) -> bytes:
        return PREFIX.encode() * self._script + _serialise(self._fields)

    @property
    def repository_url(self) -> str | None:
        return str(self._fields.get("repoUrl") or "") or None

    @property
    def own_section(self) -> Any:
        """What Kernelwatch keeps in the file's top level; None in one that it has never written."""
        return self._fields.get(MARK)

    @own_section.setter
    def own_section(self, section: Any) -> None:
        self._fields[MARK] = section

    def runs(self) -> list[Run]:
        """Every run of every suite, oldest first."""
        return sorted((run for _, run in self._read(with_results=True)), key=attrgetter("measured_at"))

    def exported_ids(self) -> set[str]:
        """The runs that Kernelwatch wrote to the file."""
        entries = (entry for listed in self._entries.values() for entry in listed if isinstance(entry, dict))
        return {entry[MARK] for entry in entries if isinstance(entry.get(MARK), str)}

    def append(self, runs: Iterable[Run], repository_url: str) -> None:
        """Add those of `runs` that it lacks, oldest first."""
        present = self.exported_ids()
        charts: dict[str, Charts] = {}
        for run in runs:
            if (suite := suite_of(run)) not in charts:
                charts[suite] = Charts(self._entries.get(suite, ()))
            if run.id not in present and (entry := entry_of(run, charts[suite], repository_url)):
                self._entries.setdefault(suite, []).append(entry)
                self._fields["lastUpdate"] = entry["date"]
        self._fields.setdefault("lastUpdate", 0)
        self._fields["repoUrl"] = repository_url or self._fields.get("repoUrl", "")

    def remove_runs(self, ids: Container[str]) -> None:
        gone = {id(entry) for entry, run in self._read(with_results=False) if run.id in ids}
        for entries in self._entries.values():
            entries[:] = [entry for entry in entries if id(entry) not in gone]

    def remove_points(self, changes: Mapping[str, tuple[Run, Run]]) -> None:
        """Drop the points of the results that a run has lost. `changes` has it by id, before and after."""
        for entry, run in self._read(with_results=False):
            if run.id in changes:
                before, after = (set(map(_series, Charts(()).points(one))) for one in changes[run.id])
                lost = before - after
                entry["benches"] = [point for point in entry["benches"] if _series(point) not in lost]
                entry[MARK] = run.id  # Without one of its own, an entry's id follows from its points.

    def shrink_to(self, size: int) -> None:
        """Drop the oldest entries. The suites take turns, so that a busy one crowds out no other."""
        waiting = {suite: list(entries) for suite, entries in self._entries.items()}
        kept: dict[str, list[Any]] = {suite: [] for suite in waiting}
        room = size - len(PREFIX) - len(_serialise(self._fields | {"entries": kept}))
        while waiting:
            for suite, entries in list(waiting.items()):
                if entries and (needed := len(_serialise(entries[-1])) + 1) <= room:
                    kept[suite].append(entries.pop())
                    room -= needed
                else:
                    del waiting[suite]
        self._fields["entries"] = {suite: entries[::-1] for suite, entries in kept.items() if entries}

    @property
    def _entries(self) -> dict[str, list[Any]]:
        entries: dict[str, list[Any]] = self._fields["entries"]
        return entries

    def _read(self, *, with_results: bool) -> Iterator[tuple[dict[str, Any], Run]]:
        return read_entries(self._entries, self._origin, with_results=with_results)


def read_data_js(content: bytes, origin: str) -> list[Run]:
    return DataJs.parse(content, origin).runs()


def _series(point: Mapping[str, Any]) -> tuple[str, str]:
    unit = str(point.get("unit", ""))
    # For Go, the old tool stored the whole rest of a line as the unit of its first figure.
    return str(point["name"]).strip(), parse_unit(unit.partition("\t")[0]).base


def _serialise(value: object) -> bytes:
    """In ASCII, for pages that declare no encoding, and with the NaNs and half characters that it had."""
    return json.dumps(value, separators=(",", ":")).encode()
