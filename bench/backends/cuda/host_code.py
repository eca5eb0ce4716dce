"""Take the host's part out of a .cu file, since NVRTC compiles device code only.

The compiler's own errors say what belongs to the host, so macros such as KERNEL or INLINE can't mislead.
"""

import json
import re
from pathlib import Path

from bench.suite.sources import Code

_STANDARD = "kernelwatch_standard.h"
_C_HEADERS = (
    "assert ctype errno fenv float inttypes limits locale math signal stdarg stdbool stddef stdint stdio "
    "stdlib string time"
)
_HOST_HEADERS = (
    "atomic chrono deque exception filesystem fstream functional iomanip iostream iterator list map memory "
    "mutex numeric ostream queue random set sstream stdexcept string string_view thread unordered_map "
    "unordered_set vector fcntl.h omp.h pthread.h unistd.h sys/stat.h sys/time.h sys/types.h "
    "cublas_v2.h cublasLt.h cuda_profiler_api.h nvtx3/nvToolsExt.h"
)
_IN_LIBCUDACXX = ("algorithm", "array", "bit", "complex", "limits", "tuple", "type_traits", "utility")
_STAND_INS = {
    **{form.format(name): "" for name in _C_HEADERS.split() for form in ("{}.h", "c{}")},
    **dict.fromkeys(_HOST_HEADERS.split(), ""),
    **{
        name: f"#include <cuda/std/{name}>\nnamespace std {{ using namespace ::cuda::std; }}\n"
        for name in _IN_LIBCUDACXX
    },
    # libcu++ of CUDA 13.0 has these algorithms, but no public header for them.
    "algorithm": "#include <cuda/std/__algorithm_>\nnamespace std { using namespace ::cuda::std; }\n",
}

_INCLUDE = re.compile(r'#[ \t]*include[ \t]*["<]([^">\n]+)')
_MISSING = re.compile(r'error: (?:cannot|could not) open source file "([^"]+)"')
_HOST_ONLY = re.compile(r"^(.+)\((\d+)\): error: .*not allowed in JIT mode.*\n  .*\n  (\s*)\^", re.MULTILINE)
_DIRECTIVE = r"^[ \t]*#(?:\\\n|[^\n])*"
# An empty line counts, since a macro that defines a kernel ends with none of the others.
_END = r"[{};]|\b(?:public|protected|private):|\n(?=[ \t]*\n)"
_TOKEN = re.compile(
    rf"""{_DIRECTIVE}|//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'|[()]|(?P<end>{_END})""",
    re.DOTALL | re.MULTILINE,
)
_BLANKED = re.compile(rf"({_DIRECTIVE})|[^\n]", re.MULTILINE)


class DeviceCode:
    """A program's text and the headers that replace others. Lines keep their numbers."""

    def __init__(self, code: Code) -> None:
        self.text = code.text
        self.headers: dict[str, str] = {}
        self._includes = code.includes
        # Each missing header would otherwise cost a build of its own.
        for name in _INCLUDE.findall("\n".join((code.text, *code.headers))):
            if not any((folder / name).exists() for folder in code.includes):
                self._stand_in(name)

    def adapt(self, log: str) -> bool:
        """Remove the cause of the errors that concern the host. Says whether there was any."""
        before = self.text, dict(self.headers)
        for name in _MISSING.findall(log):
            self._stand_in(name)
        for file, line, indent in _HOST_ONLY.findall(log):
            self._remove(file, int(line), len(indent))
        return before != (self.text, self.headers)

    def _stand_in(self, name: str) -> None:
        if name in _STAND_INS:
            self.headers[_STANDARD] = Path(__file__).with_name("standard.h").read_text()
            self.headers[name] = f'{_STAND_INS[name]}#include "{_STANDARD}"\n'

    def _remove(self, file: str, line: int, column: int) -> None:
        marker = f"#line 1 {json.dumps(file, ensure_ascii=False)}\n"
        if marker in self.text:
            self.text = _without_declaration(self.text, marker, line, column)
            return
        folders = [folder for folder in self._includes if Path(file).is_relative_to(folder)]
        for name in (Path(file).relative_to(folder).as_posix() for folder in folders):
            text = self.headers.get(name) or marker + Path(file).read_text("utf-8-sig", "replace")
            self.headers[name] = _without_declaration(text, marker, line, column)


def _without_declaration(text: str, marker: str, line: int, column: int) -> str:
    """Blank the function or variable that is named at this place after `marker`, but for its directives."""
    start = text.index(marker) + len(marker)
    place = start + sum(len(earlier) + 1 for earlier in text[start:].split("\n")[: line - 1]) + column
    if text[place : place + 1].isspace():  # An earlier error has taken it.
        return text
    depth = 0
    for token in _TOKEN.finditer(text, start):
        if token.start() < place:
            if token["end"]:
                start = token.end()
            continue
        depth += (token[0] in ("{", "(")) - (token[0] in ("}", ")"))
        if not depth and token[0] in ("}", ";"):
            blank = _BLANKED.sub(lambda match: match[1] or " ", text[start : token.end()])
            return text[:start] + blank + text[token.end() :]
    return text
