"""A file's text, freed of what terminals add, and the JSON documents among its lines."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from pydantic import ValidationError

from bench.errors import InputError

MAX_DEPTH = 100
NOT_UTF8 = "\N{REPLACEMENT CHARACTER}"

_CODE = r"(?:\[[0-?]*+[ -/]*+[@-~]|\(B)"
_ESCAPE_CODE = re.compile(rf"\x1b{_CODE}")
# What stays as it is; a colour code; half of a surrogate pair, which no encoding can write.
_JSON_ESCAPE = re.compile(
    rf"(\\\\|\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w)|\\u001[bB]{_CODE}|(\\u[dD][89a-fA-F]\w\w)"
)
_JSON_START = re.compile(r'(?:\A\s*+|^)(\{\s*+"|\[\s*+[{"])', re.MULTILINE)
# Older Google Benchmark releases print these as C does.
_C_NON_FINITE = re.compile(r'":(?<!\\":)( ?)-?(?:nan|inf)(?=\s*+[,}])')
_MAX_FALSE_STARTS = 100


class Mentions:
    """The first few of many things that a note is about."""

    _SHOWN = 3

    def __init__(self) -> None:
        self._first: list[str] = []
        self._more = 0

    def add(self, thing: str) -> None:
        if thing in self._first:
            return
        if len(self._first) < self._SHOWN:
            self._first.append(thing)
        else:
            self._more += 1

    def __bool__(self) -> bool:
        return bool(self._first)

    def __str__(self) -> str:
        return ", ".join(self._first) + (f" and {self._more:,} more" if self._more else "")


class _Json(NamedTuple):
    documents: list[Any]
    lines: list[range]
    """The numbers of the lines that each document takes up."""
    fault: InputError | None


class Source:
    def __init__(self, content: bytes, origin: str, *, always_name_package: bool = False) -> None:
        self.origin = origin
        self.always_name_package = always_name_package
        """The action's `go-force-package-suffix`."""
        # A stray byte in the log around the results does no harm; one in a name is refused later.
        text = content.decode("utf-8-sig", errors="replace")
        text = text.replace("\ufeff", "")  # Files joined with cat have a byte-order mark each.
        self.text = _ESCAPE_CODE.sub("", text).replace("\r\n", "\n").replace("\r", "\n")
        self.notes: list[str] = []
        self.commits: set[str] = set()
        """Those that the file says it measured."""

    def inner(self, text: str, label: str) -> "Source":
        """Output that this file quotes."""
        quoted = Source(
            text.encode(), f"{self.origin} ({label})", always_name_package=self.always_name_package
        )
        quoted.notes = self.notes
        return quoted

    def prints(self, pattern: str) -> bool:
        """Whether the pattern matches outside the JSON documents, whose strings may quote anything."""
        taken, line, position = self._json.lines, 1, 0
        for match in re.finditer(pattern, self.text, re.MULTILINE):
            line, position = line + self.text.count("\n", position, match.start()), match.start()
            before = bisect_right(taken, line, key=lambda lines: lines.start)
            if not before or line not in taken[before - 1]:
                return True
        return False

    def lines(self) -> Iterator[tuple[int, str]]:
        """Numbered from 1, without trailing blanks. One at a time, because a log may be huge."""
        for number, match in enumerate(re.finditer(r"^.*", self.text, re.MULTILINE), start=1):
            yield number, match[0].rstrip()

    @cached_property
    def last_line(self) -> int:
        """The number of the line that has no line end, where a cut would be."""
        return self.text.count("\n") + 1

    def error(self, cause: str, line: int | None = None) -> InputError:
        return InputError(f"{self.origin}:{line}: {cause}" if line else f"{self.origin}: {cause}")

    def note(self, remark: str) -> None:
        if (sentence := f"{self.origin}: {remark}") not in self.notes:
            self.notes.append(sentence)

    def note_unjudged(self, what: object) -> None:
        self.note(
            f"no unit says whether more is better for {what}; it is judged only if a rule sets `better`"
        )

    @property
    def documents(self) -> list[Any]:
        return self._json.documents

    @property
    def broken_json(self) -> InputError | None:
        """What is wrong with JSON that began but did not end."""
        return self._json.fault

    def decode(self, text: str, start: int = 0) -> tuple[Any, int]:
        """The JSON value at `start`, and where it ends. Raises JSONDecodeError for bad syntax."""
        too_deep = f"the JSON is nested more than {MAX_DEPTH} levels deep"
        try:
            document, end = json.JSONDecoder().raw_decode(text, start)
        except RecursionError:
            raise self.error(too_deep) from None
        except json.JSONDecodeError:
            raise
        except ValueError:
            raise self.error("the JSON has a number with thousands of digits") from None
        level = [document] if isinstance(document, dict | list) else []
        for _ in range(MAX_DEPTH):
            children = (node.values() if isinstance(node, dict) else node for node in level)
            if not (level := [child for nodes in children for child in nodes if type(child) in (dict, list)]):
                return document, end
        raise self.error(too_deep)

    def syntax_error(self, error: json.JSONDecodeError) -> InputError:
        rest = error.doc[error.pos :].strip()
        cut = not rest or error.msg.startswith("Unterminated")
        cause = "the JSON is cut short" if cut else f"invalid JSON at {rest[:20]!r}"
        detail = error.msg.removesuffix(" at").removesuffix(" starting")
        return InputError(
            f"{self.origin}:{error.lineno}:{error.colno}: {cause}: {detail[0].lower()}{detail[1:]}"
        )

    @cached_property
    def _json(self) -> _Json:
        if not _JSON_START.search(self.text):
            return _Json([], [], None)
        text = plain_json(_C_NON_FINITE.sub(r'":\1NaN', self.text))
        documents: list[Any] = []
        lines: list[range] = []
        false_starts: list[tuple[int, json.JSONDecodeError]] = []
        position, counted, line = 0, 0, 1
        while len(false_starts) < _MAX_FALSE_STARTS and (match := _JSON_START.search(text, position)):
            start = match.start(1)
            line, counted = line + text.count("\n", counted, start), start
            try:
                document, position = self.decode(text, start)
            except json.JSONDecodeError as error:
                # A log line may begin like JSON, but it goes wrong at once and other lines follow it.
                if text.find("\n", start, error.pos) >= 0 or text.find("\n", error.pos) < 0:
                    return _Json(documents, lines, self.syntax_error(error))
                false_starts.append((error.pos - start, error))
                position = max(error.pos, match.end())
            else:
                documents.append(document)
                lines.append(range(line, line + text.count("\n", start, position) + 1))
        longest, furthest = max(false_starts, key=lambda attempt: attempt[0], default=(0, None))
        if furthest and (not documents or longest > 200 or len(false_starts) == _MAX_FALSE_STARTS):
            return _Json(documents, lines, self.syntax_error(furthest))
        return _Json(documents, lines, None)


def plain_json(text: str) -> str:
    """Without colour codes in its strings, and with lone surrogates spelled out."""
    return _JSON_ESCAPE.sub(lambda match: f"\\{match[2]}" if match[2] else match[1] or "", text)


def invalid(origin: str, error: ValidationError, within: str = "") -> InputError:
    """Name the first field that is not as its format has it."""
    first = error.errors(include_url=False)[0]
    path = within + "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in first["loc"])
    cause = "it is missing" if first["type"] == "missing" else first["msg"]
    return InputError(f"{origin}: at {path.lstrip('.') or 'the top'}: {cause[0].lower()}{cause[1:]}")
