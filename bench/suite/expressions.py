"""A suite's Python expressions. They are code, so only workers evaluate them."""

import ast
import builtins
import keyword
import numbers
import re
from collections.abc import Callable, Mapping
from functools import cache, reduce
from types import CodeType
from typing import Any

import numpy as np

from bench.errors import suggestion
from bench.suite.schema import Mistake, Where, listed


def _extreme(pairwise: Any, overall: Callable[..., Any]) -> Callable[..., Any]:
    """`max(a, b)` as in C and `max(a)` as in NumPy, whose own second argument would be an axis."""
    return lambda *values, **options: reduce(pairwise, values) if values[1:] else overall(*values, **options)


_FUNCTIONS: dict[str, Any] = {
    **{name: value for name, value in vars(np).items() if not name.startswith("_")},
    **{name: getattr(builtins, name) for name in ("int", "float", "len", "range", "list", "str", "zip")},
    "np": np,
    "max": _extreme(np.maximum, np.max),
    "min": _extreme(np.minimum, np.min),
}
_CONSTANTS = {"pi", "inf", "nan"}
_PLACEHOLDER = re.compile(r"(?<!\$)\{([^{}]+)\}")


def identifier(name: str) -> str:
    """What Python code calls a value: `in` is `in_`."""
    return f"{name}_" if keyword.iskeyword(name) else name


@cache
def _compile(text: str, keywords: frozenset[str] = frozenset()) -> tuple[CodeType, frozenset[str]]:
    """The code, and the names that it reads. `keywords` are names of values, where nothing else parses."""
    try:
        tree = ast.parse(text.strip(), mode="eval")
    except SyntaxError:
        if not keywords:
            raise
        return _compile(re.sub(rf"\b({'|'.join(keywords)})\b", r"\1_", text))
    nodes = list(ast.walk(tree))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    bound = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    bound |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    return compile(tree, "<suite>", "eval"), frozenset(name.id for name in names) - bound


class Scope:
    """The named values that expressions can use, beside NumPy's functions."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        self.values = {identifier(name): value for name, value in values.items()}
        self._keywords = frozenset(name for name in keyword.kwlist if f"{name}_" in self.values)

    def __or__(self, more: Mapping[str, Any]) -> "Scope":
        return Scope({**self.values, **more})

    def names(self, expression: Any) -> frozenset[str]:
        """The names that an expression, or a list of them, reads; none where it does not parse."""
        if isinstance(expression, list):
            return frozenset().union(*map(self.names, expression))
        try:
            return _compile(str(expression), self._keywords)[1]
        except (SyntaxError, ValueError):
            return frozenset()

    def evaluate(self, expression: Any, at: Where) -> Any:
        if isinstance(expression, list):
            return [self.evaluate(item, at) for item in expression]
        if not isinstance(expression, str):
            return expression
        with np.errstate(all="ignore"):
            return self.prepare(expression, at)()

    def prepare(self, expression: str, at: Where) -> Callable[[], Any]:
        """The evaluation alone, with the parsing done."""
        try:
            code, names = _compile(self.text(expression, at), self._keywords)
        except (SyntaxError, ValueError) as error:
            raise Mistake(at, f"'{expression}' is not a Python expression: {error.args[0]}") from None
        for name in sorted(names):
            if name not in self.values and name not in _FUNCTIONS:
                raise Mistake(at, f"unknown name '{name}' in '{expression}'; {self._advice(name)}")
        namespace = {name: self.values.get(name, _FUNCTIONS.get(name)) for name in names}

        def run() -> Any:
            try:
                return eval(code, namespace)
            except MemoryError:
                raise
            except Exception as error:
                raise Mistake(at, f"'{expression}' failed: {type(error).__name__}: {error}") from None

        return run

    def holds(self, condition: Any, at: Where) -> bool:
        value = np.asarray(self.evaluate(condition, at))
        if value.size != 1:
            raise Mistake(at, f"'{condition}' gives {value.size} values; wrap it in any() or all()")
        return bool(value)

    def value_or_text(self, item: Any, at: Where) -> Any:
        """A param or matrix value: `2**20` is a number, but `float` and `-cl-mad-enable` are text."""
        if isinstance(item, list):
            return tuple(self.value_or_text(part, at) for part in item)
        if not isinstance(item, str):
            return item
        text = self.text(item, at)
        try:
            names = _compile(text)[1]
        except (SyntaxError, ValueError):
            return text
        known = _CONSTANTS if text.isidentifier() else _FUNCTIONS
        if any(name not in self.values and name not in known for name in names):
            return text
        value = plain(self.evaluate(text, at))
        return value if isinstance(value, int | float | str | tuple) else text

    def text(self, template: str, at: Where, spell: Callable[[Any], str] = str) -> str:
        """Substitute each {name}. Braces around anything else, as in C and the shell, stay."""

        def substitute(match: re.Match[str]) -> str:
            if self.names(match[1]).isdisjoint(self.values):
                return match[0]
            return spell(plain(self.evaluate(match[1], at)))

        return _PLACEHOLDER.sub(substitute, template)

    def number(self, expression: Any, at: Where) -> float:
        value = self.evaluate(expression, at)
        if not isinstance(value, numbers.Real) or not 0 <= float(value) < np.inf:
            raise Mistake(at, f"{at[-1]} must be a number that is not negative, but is {value!r:.60}")
        return float(value)

    def extent(self, expression: Any, at: Where, least: int = 1) -> tuple[int, ...]:
        """A shape or a launch's size."""
        sizes = listed(plain(self.evaluate(expression, at)))
        if not sizes or not all(
            isinstance(size, int | float) and size >= least and size % 1 == 0 for size in sizes
        ):
            shown = sizes[0] if len(sizes) == 1 else sizes
            raise Mistake(at, f"{at[-1]} must be whole numbers from {least} up, but is {shown!r:.60}")
        return tuple(map(int, sizes))

    def _advice(self, name: str) -> str:
        advice = suggestion(name, self.values)
        among_functions = suggestion(name, _FUNCTIONS)
        close = len(name) > 3 and among_functions.startswith("did") and not advice.startswith("did")
        return among_functions if close else advice


def plain(value: Any) -> Any:
    """NumPy's numbers as Python's, and any sequence as a tuple."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    return tuple(map(plain, value)) if isinstance(value, list | tuple | range) else value
