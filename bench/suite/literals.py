"""The string literals of a host program, in which it may keep its kernels."""

import ast
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass

_RAW = r'\bR"(?P<delimiter>[^\s()\\]{0,16})\((?P<raw>.*?)\)(?P=delimiter)"'
_RAW_STRING = re.compile(_RAW, re.DOTALL)
_C_TOKEN = re.compile(
    rf"""{_RAW}|"(?P<plain>(?:\\.|[^"\\\n])*)"|(?P<blank>/\*.*?\*/|//[^\n]*|\\\n|\s+)"""
    r"""|'(?:\\.|[^'\\\n]){1,4}'|(?P<word>\w+)|\[[^\[\]"\n]*\]|.""",
    re.DOTALL,
)


@dataclass(frozen=True)
class Literal:
    name: str | None
    """The variable or macro that holds it."""
    line: int
    text: str


def defines_kernel(text: str, name: str) -> bool:
    keyword = r"\b(?:__kernel|kernel|__global__)\b"
    return bool(re.search(rf"{keyword}[^;{{}}]{{0,200}}?\b{re.escape(name)}\s*\([^;{{}}]*\{{", text))


def pick(literals: list[Literal], name: str) -> list[Literal]:
    """Those of this name, or else those that define a kernel of this name."""
    named = [literal for literal in literals if literal.name == name]
    return named or [literal for literal in literals if defines_kernel(literal.text, name)]


def raw_strings(text: str) -> list[Literal]:
    """Every R"(...)", also in a file that is only a fragment of C++."""
    literals, line, end = [], 1, 0
    for match in _RAW_STRING.finditer(text):
        line += text.count("\n", end, match.start())
        end = match.start()
        literals.append(Literal(None, line, match["raw"]))
    return literals


def c_strings(text: str) -> list[Literal]:
    """Raw and ordinary literals. Adjacent ones are one, as they are to the compiler."""
    runs: list[tuple[str | None, int, list[str]]] = []
    name, line, is_adjacent = None, 1, False
    for token in _C_TOKEN.finditer(text):
        if token["raw"] is not None or token["plain"] is not None:
            if not is_adjacent:
                runs.append((name, line, []))
            runs[-1][2].append(token["raw"] if token["plain"] is None else _unescaped(token["plain"]))
            is_adjacent = True
        elif not token["blank"]:
            is_adjacent = False
            name = token["word"] or (name if token[0][0] in "=({[" else None)
        line += token[0].count("\n")
    return [Literal(name, line, "".join(parts)) for name, line, parts in runs]


def python_strings(text: str) -> list[Literal]:
    """Raises SyntaxError for what is not Python."""
    with warnings.catch_warnings(action="ignore"):
        nodes = list(ast.walk(ast.parse(text)))
    names = {node.value: ast.unparse(node.targets[0]) for node in nodes if isinstance(node, ast.Assign)}
    names |= {n.value: ast.unparse(n.target) for n in nodes if isinstance(n, ast.AnnAssign) and n.value}
    formatted = {part for node in nodes if isinstance(node, ast.JoinedStr) for part in node.values}
    literals = [
        Literal(names.get(node), node.lineno, node.value)
        for node in nodes
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in formatted
    ]
    return sorted(literals, key=lambda literal: literal.line)


EXTRACTORS: dict[str, Callable[[str], list[Literal]]] = {
    "cpp-raw-string": c_strings,
    "c-string": c_strings,
    "python-string": python_strings,
}
"""Where a literal that is picked by name is looked for, by the value of `extract`."""


def on_their_lines(literals: list[Literal]) -> str:
    """Their contents on the lines where they stand, so that the compiler's log fits the file."""
    parts, line = [], 1
    for literal in literals:
        gap = max(0, literal.line - line)
        parts += ["\n" * gap, literal.text]
        line += gap + literal.text.count("\n")
    return "".join(parts)


def _unescaped(text: str) -> str:
    with warnings.catch_warnings(action="ignore"):
        return text.encode("latin-1", "backslashreplace").decode("unicode_escape", "replace")
