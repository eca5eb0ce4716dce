"""Take the host's part out of a .cu file, since NVRTC compiles device code only.

The compiler's own errors say what belongs to the host, so macros such as KERNEL or INLINE can't mislead.
"""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from bench.backends.cuda.headers import STANDARD, replacement, standard_text
from bench.suite.sources import Code

_INCLUDE = re.compile(r'#[ \t]*include[ \t]*["<]([^">\n]+)')
_MISSING = re.compile(r'error: (?:cannot|could not) open source file "([^"]+)"')
_ERROR = re.compile(r"^(.+)\((\d+)\): error: (.*)(?:\n  .*\n  ( *)\^)?", re.MULTILINE)
_HOST_ONLY = "not allowed in JIT mode"
_UNDEFINED = re.compile(r'error: (?:identifier "(\w+)" is undefined|.* has no member "(\w+)")')
_EXECUTION_SPACES = ("__global__", "__device__", "__constant__", "__shared__")

_DIRECTIVE = r"^[ \t]*#(?:\\\n|[^\n])*"
_COMMENT = r"//[^\n]*|/\*.*?\*/"
_LITERAL = r"""R"(?P<delimiter>\w*)\(.*?\)(?P=delimiter)"|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'"""
# A macro that defines a kernel needs no semicolon, so it counts on a line of its own, as does an empty line.
_END = r"[{};]|\b(?:public|protected|private):|\n(?=[ \t]*\n)|^[A-Z][A-Z\d_]*\([^()\n]*\)$(?!\s*\{)"
_TOKEN = re.compile(
    rf"""{_DIRECTIVE}|{_COMMENT}|{_LITERAL}|[()]|(?P<end>{_END})""",
    re.DOTALL | re.MULTILINE,
)
_NOT_CODE = re.compile(rf"{_DIRECTIVE}|{_COMMENT}", re.DOTALL | re.MULTILINE)
_BLANKED = re.compile(rf"({_DIRECTIVE})|[^\n]", re.MULTILINE)
_MACRO = re.compile(r"^[ \t]*#[ \t]*define[ \t]+(\w+)((?:\\\n|[^\n])*)", re.MULTILINE)
_OPENS_SCOPE = re.compile(r'(\bnamespace\b[\w:\s]*|\bextern\s*"C"\s*)$')
_OPENS_FUNCTION = re.compile(r"\)[\w\s]*$")


class _Error(NamedTuple):
    file: str
    line: int
    column: int
    message: str


_Edit = Callable[[str, int, int, _Error], str]
"""Gets a text, the start of the file in it and the place of the error, and gives the new text."""


class DeviceCode:
    """A program's text and the headers that replace others. Lines keep their numbers."""

    def __init__(self, code: Code) -> None:
        self.text = code.text
        self.headers: dict[str, str] = {}
        self.folders = list(code.includes)
        """Where to look for headers. One that is given as text has no folder of its own."""
        self._own_headers = code.headers
        self._left_out: list[tuple[str, _Error]] = []
        everything = "\n".join((code.text, *code.headers))
        self._for_the_device = _with_their_macros(_EXECUTION_SPACES, everything)
        self._included = dict.fromkeys(_INCLUDE.findall(everything))
        # Each missing header would otherwise cost a build of its own.
        for name in self._included:
            if not any((folder / name).exists() for folder in code.includes):
                self._replace_header(name)

    def adapt(self, log: str) -> bool:
        """Remove the cause of the errors that concern the host. Says whether there was any."""
        before = self.text, dict(self.headers)
        for name in _MISSING.findall(log):
            self._replace_header(name)
        errors = [_Error(file, int(line), len(pad), text) for file, line, text, pad in _ERROR.findall(log)]
        # From the end, since an edit may move what follows it.
        for error in sorted({error for error in errors if _HOST_ONLY in error.message}, reverse=True):
            self._edit(error, self._without_host_function)
        # Only the first, since the later ones may come of the parser losing its place.
        if errors and before == (self.text, self.headers):
            self._edit(errors[0], self._without_host_declaration)
        return before != (self.text, self.headers)

    def explain(self, log: str) -> str:
        """Why the names that the device code misses were left out."""
        names = {first or second for first, second in _UNDEFINED.findall(log)}
        notes = [
            f"{error.file}({error.line}): "
            + (f'"{name}" is host code' if _HOST_ONLY in error.message else f"error: {error.message}")
            for declaration, error in self._left_out
            for name in sorted(names & _words(re.sub(r"(?s)\{.*\}", " ", declaration)))
        ]
        return "".join(f"{note}\n" for note in dict.fromkeys(notes))

    def _replace_header(self, name: str) -> None:
        if text := replacement(name):
            self.headers |= {STANDARD: standard_text(), name: text}

    def _edit(self, error: _Error, edit: _Edit) -> None:
        marker = f"#line 1 {json.dumps(error.file, ensure_ascii=False)}\n"

        def edited(text: str) -> str:
            start = text.index(marker) + len(marker)
            earlier = text[start:].split("\n")[: error.line - 1]
            return edit(text, start, start + sum(len(line) + 1 for line in earlier) + error.column, error)

        if marker in self.text:
            self.text = edited(self.text)
            return
        file = Path(error.file).resolve()
        if (
            not file.is_file()
            or (original := file.read_text("utf-8-sig", "replace")) not in self._own_headers
        ):
            return
        text = self.headers.get(str(file), marker + original)
        if marker in text and (shorter := edited(text)) != text:
            spellings = [name for name in self._included if file.match(re.sub(r"^(\.\.?/)+", "", name))]
            self.headers |= dict.fromkeys(spellings, f'#include "{file}"\n') | {str(file): shorter}
            self.folders += [file.parent] * (file.parent not in self.folders)

    def _without_host_function(self, text: str, start: int, place: int, error: _Error) -> str:
        """Or variable. What is `constexpr` serves the device too, as under --expt-relaxed-constexpr."""
        if text[place : place + 1].isspace():  # An earlier error has taken it.
            return text
        span = _innermost_declaration(text, start, place)
        head = text[span.start : place]
        if _words(head) & self._for_the_device:  # A mistake in a kernel's signature can look like a variable.
            return text
        if keyword := re.search(r"\bconstexpr\b", _NOT_CODE.sub(lambda match: " " * len(match[0]), head)):
            at = span.start + keyword.start()
            return f"{text[:at]}__device__ {text[at:]}"
        return self._blank(text, span, error)

    def _without_host_declaration(self, text: str, start: int, place: int, error: _Error) -> str:
        """Such as a struct that holds a std::string, or a function that returns a torch::Tensor."""
        span = _outermost_declaration(text, start, place)
        return text if _words(text[span]) & self._for_the_device else self._blank(text, span, error)

    def _blank(self, text: str, span: slice, error: _Error) -> str:
        self._left_out.append((text[span], error))
        blank = _BLANKED.sub(lambda match: match[1] or " ", text[span])
        return text[: span.start] + blank + text[span.stop :]


def _words(code: str) -> set[str]:
    return set(re.findall(r"\w+", _NOT_CODE.sub(" ", code)))


def _with_their_macros(words: tuple[str, ...], text: str) -> set[str]:
    """These words, and the macros that expand to any of them."""
    found, macros = set(words), [(name, _words(body)) for name, body in _MACRO.findall(text)]
    while more := {name for name, body in macros if body & found} - found:
        found |= more
    return found


def _innermost_declaration(text: str, start: int, place: int) -> slice:
    """The function or variable that is named at `place`, which may be a member."""
    depth = 0
    for token in _TOKEN.finditer(text, start):
        if token.start() < place:
            start = token.end() if token["end"] else start
            continue
        depth += (token[0] in ("{", "(")) - (token[0] in ("}", ")"))
        if not depth and token[0] in ("}", ";"):
            return slice(start, token.end())
    return slice(place, place)


def _outermost_declaration(text: str, start: int, place: int) -> slice:
    """The declaration around `place` that stands directly in the file or in a namespace."""
    depth, is_function = 0, False
    for token in _TOKEN.finditer(text, start):
        if token[0] == "{" and not depth:
            head = _NOT_CODE.sub(" ", text[start : token.start()])
            if _OPENS_SCOPE.search(head):
                start = token.end()
                continue
            is_function = bool(_OPENS_FUNCTION.search(head))
        closes_scope = token[0] == "}" and not depth
        depth += (token[0] in ("{", "(")) - (token[0] in ("}", ")") and not closes_scope)
        if depth or not token["end"] or (token[0] == "}" and not (is_function or closes_scope)):
            continue
        if token.end() > place:
            return slice(place, place) if closes_scope else slice(start, token.end())
        start = token.end()
    return slice(place, place)
