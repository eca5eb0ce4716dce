"""Patterns for names. Brackets are plain text, because case names such as `saxpy[n=4]` are full of them."""

import re
from functools import cache


def wildcard_texts(pattern: str, name: str) -> tuple[str, ...] | None:
    """What each `*` stands for in `name`; None where the pattern does not match."""
    match = _compiled(pattern).fullmatch(name)
    return match.groups() if match else None


def matches(pattern: str, name: str) -> bool:
    return wildcard_texts(pattern, name) is not None


def fill(pattern: str, texts: tuple[str, ...]) -> str:
    """The pattern with these texts in place of its stars."""
    first, *others = pattern.split("*")
    return first + "".join(text + part for text, part in zip(texts, others, strict=False))


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    first, *others = (".".join(map(re.escape, part.split("?"))) for part in pattern.split("*"))
    # Atomic groups keep a pattern with many stars from taking exponential time.
    middle = "".join(f"(?>(.*?){part})" for part in others[:-1])
    last = f"(.*){others[-1]}" if others else ""
    return re.compile(first + middle + last, re.DOTALL)
