"""A file's text, freed of what terminals add, and the JSON documents among its lines."""

import json
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from pydantic import ValidationError

from bench.errors import InputError

MAX_DEPTH = 100
NOT_UTF8 = "\N{REPLACEMENT CHARACTER}"

_ESCAPE_CODE = re.compile(r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|\(B)")
_JSON_START = re.compile(r'(?:\A\s*+|^)(\{\s*+"|\[\s*+[{"])', re.MULTILINE)
# Older Google Benchmark releases print these as C does.
_C_NON_FINITE = re.compile(r'":(?<!\\":)( ?)-?(?:nan|inf)(?=\s*+[,}])')
_MAX_FALSE_STARTS = 100


class Source:
    def __init__(self, content: bytes, origin: str) -> None:
        self.origin = origin
        # A stray byte in the log around the results does no harm; one in a name is refused later.
        text = content.decode("utf-8-sig", errors="replace")
        text = text.replace("\ufeff", "")  # Files joined with cat have a byte-order mark each.
        self.text = _ESCAPE_CODE.sub("", text).replace("\r\n", "\n").replace("\r", "\n")
        self.notes: list[str] = []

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
        self.notes.append(f"{self.origin}: {remark}")

    @property
    def documents(self) -> list[Any]:
        return self._json[0]

    @property
    def broken_json(self) -> InputError | None:
        """What is wrong with JSON that began but did not end."""
        return self._json[1]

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
    def _json(self) -> tuple[list[Any], InputError | None]:
        text = _C_NON_FINITE.sub(r'":\1NaN', self.text)
        documents: list[Any] = []
        false_starts: list[tuple[int, json.JSONDecodeError]] = []
        position = 0
        while len(false_starts) < _MAX_FALSE_STARTS and (match := _JSON_START.search(text, position)):
            start = match.start(1)
            try:
                document, position = self.decode(text, start)
                documents.append(document)
            except json.JSONDecodeError as error:
                # A log line may begin like JSON, but it goes wrong at once and other lines follow it.
                if text.find("\n", start, error.pos) >= 0 or text.find("\n", error.pos) < 0:
                    return documents, self.syntax_error(error)
                false_starts.append((error.pos - start, error))
                position = max(error.pos, match.end())
        longest, furthest = max(false_starts, key=lambda attempt: attempt[0], default=(0, None))
        if furthest and (not documents or longest > 200 or len(false_starts) == _MAX_FALSE_STARTS):
            return documents, self.syntax_error(furthest)
        return documents, None


def invalid(origin: str, error: ValidationError, within: str = "") -> InputError:
    """Name the first field that is not as its format has it."""
    first = error.errors(include_url=False)[0]
    path = within + "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in first["loc"])
    cause = "it is missing" if first["type"] == "missing" else first["msg"]
    return InputError(f"{origin}: at {path.lstrip('.') or 'the top'}: {cause[0].lower()}{cause[1:]}")
