"""A case's program as the compiler gets it, and a digest of everything that the compiler will read."""

import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.errors import suggestion
from bench.suite.cases import Side
from bench.suite.expressions import Scope
from bench.suite.literals import EXTRACTORS, on_their_lines, pick, raw_strings
from bench.suite.schema import Benchmark, Mistake, Source, Where, listed

_STRING_OR_COMMENT = re.compile(r'("(?:\\.|[^"\\\n])*")|/\*.*?\*/|//[^\n]*', re.DOTALL)
_INCLUDE = re.compile(r'^[ \t]*(?:#|%:)[ \t]*(?:include|import)(?:[ \t]*["<]([^">\n]+)[">])?', re.MULTILINE)
_WORD = re.compile(r"""(?:"[^"]*"|'[^']*'|\S)+""")
_OPTION_THAT_READS = re.compile(r"--?i|@")


@dataclass(frozen=True)
class Code:
    text: str
    includes: tuple[Path, ...]
    options: tuple[str, ...]
    digest: str | None
    """Equal for equal programs in any tree; None where we can't tell what the compiler will read."""
    is_cuda: bool = False
    headers: tuple[str, ...] = ()
    """The text of every file that it may include."""


def read_code(benchmark: Benchmark, scope: Scope, side: Side, at: Where) -> Code:
    tree = side.code
    parts = [(source, scope.text(name, at)) for source in benchmark.sources for name in source.files]
    files = [tree.find(name, (*at, "source")) for _, name in parts]
    texts = [
        _extracted(_read(file, side, at), source, name, (*at, "source"))
        for file, (source, name) in zip(files, parts, strict=True)
    ]
    texts[-1:] = [text + side.epilogue for text in texts[-1:]]
    options, folders = split_options(scope.text(" ".join(listed(benchmark.options)), (*at, "options"), _in_c))
    includes = tuple(
        dict.fromkeys(
            [file.parent for file in files]
            + [
                tree.find(scope.text(name, at), (*at, "include"), folder=True)
                for name in listed(benchmark.include)
            ]
            + [tree.place(name) for name in folders]
        )
    )
    defines = "".join(
        f"#define {name} {_define(value, scope, (*at, 'defines', name))}\n"
        for name, value in benchmark.defines.items()
    )
    located = [
        f"#line 1 {json.dumps(name, ensure_ascii=False)}\n{text}\n"
        for (_, name), text in zip(parts, texts, strict=True)
    ]
    headers, is_certain = _headers(texts, includes, side, at)
    digest = None
    if is_certain and not any(map(_OPTION_THAT_READS.match, options)):
        digest = hashlib.sha256(json.dumps([defines, texts, options, headers]).encode()).hexdigest()
    included = tuple(header for header in headers if isinstance(header, str))
    return Code(defines + "".join(located), includes, options, digest, benchmark.is_cuda, included)


def _read(file: Path, side: Side, at: Where) -> str:
    if side.code.is_foreign(file):
        raise Mistake((*at, "source"), f"an #include of {file.name} leads into the other side's tree")
    is_shared = side.code.root and not file.is_relative_to(side.code.root)
    if is_shared and side.set_up_at and file.stat().st_mtime >= side.set_up_at:
        raise Mistake(("setup",), f"`setup` writes {file} for both sides; write it inside the repository")
    return file.read_text(encoding="utf-8-sig", errors="replace")


def _extracted(text: str, source: Source, file: str, at: Where) -> str:
    if not source.extract:
        return text
    if not source.name:
        if not (literals := raw_strings(text)):
            raise Mistake(at, f"'{file}' holds no R\"(...)\" literal; remove `extract` or the file")
        return on_their_lines(literals)
    try:
        literals = EXTRACTORS[source.extract](text)
    except SyntaxError as error:
        raise Mistake(at, f"'{file}' is not Python: line {error.lineno}: {error.msg}") from None
    picked = pick(literals, source.name)
    if not picked:
        advice = suggestion(source.name, dict.fromkeys(literal.name for literal in literals if literal.name))
        raise Mistake(at, f"'{file}' has no string, or kernel in one, named '{source.name}'; {advice}")
    if picked[1:]:
        lines = ", ".join(str(literal.line) for literal in picked)
        raise Mistake(at, f"'{file}' has several strings named '{source.name}', on lines {lines}")
    return on_their_lines(picked)


def _define(value: Any, scope: Scope, at: Where) -> str:
    """An expression over the case's values is evaluated; anything else, such as 1/3.0f, is C's to read."""
    if isinstance(value, str):
        value = scope.text(value, at, _in_c)
        if scope.names(value) & scope.values.keys() or re.fullmatch(r"[\d\s]+\*\*[\d\s]+", value):
            value = scope.value_or_text(value, at)
    return "1" if value is None else _in_c(value).replace("\n", " \\\n")


def _in_c(value: Any) -> str:
    """To the preprocessor, Python's `True` would be an unknown name, and so 0."""
    return ",".join(str(int(part) if isinstance(part, bool) else part) for part in listed(value))


def split_options(text: str) -> tuple[tuple[str, ...], list[str]]:
    """The compiler's options without -I, and the folders that -I named."""
    words = iter(_WORD.findall(text))
    options, folders = [], []
    for word in words:
        if word.startswith("-I"):
            folders.append((word[2:] or next(words, ".")).strip("\"'"))
        else:
            options.append(word)
    return tuple(options), folders


def included_names(text: str) -> list[str | None]:
    """What a text's #include lines name. None stands for what only the preprocessor can tell."""
    text = _STRING_OR_COMMENT.sub(lambda match: match[1] or " ", text.replace("\\\n", ""))
    return [directive[1] for directive in _INCLUDE.finditer(text)] + [None] * ("__has_include" in text)


def _headers(texts: list[str], includes: tuple[Path, ...], side: Side, at: Where) -> tuple[list[Any], bool]:
    """Every file that an #include could mean, in the order of the search, and whether that is all."""
    found: list[Any] = []
    seen: dict[Path, int] = {}
    pending: list[tuple[str, tuple[Path, ...]]] = [(text, includes) for text in texts]
    certain = True
    while pending:
        text, folders = pending.pop()
        names = included_names(text)
        certain &= None not in names
        for name in filter(None, names):
            for header in [(folder / name).resolve() for folder in folders if (folder / name).is_file()]:
                if header not in seen:
                    seen[header] = len(seen)
                    found.append(_read(header, side, at))
                    pending.append((found[-1], (header.parent, *includes)))
                found.append([name, seen[header]])
    return found, certain
