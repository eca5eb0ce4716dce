"""Suite files as a person would write them."""

import json
import math
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

_PLAIN_TEXT = re.compile(r"(?!(?i:null|true|false)$)([A-Za-z_]|\d+\*\*|\.+/)[\w./*-]*")


def render(template: str, **values: object) -> str:
    """`template` is a path from this package."""
    environment = Environment(
        loader=PackageLoader("bench.capture", "."),
        undefined=StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
    )
    environment.filters |= {"flow": _flow, "comment": _comment}
    return environment.get_template(template).render(values)


def relative(path: Path, folder: Path) -> str:
    return Path(os.path.relpath(path.parent.resolve() / path.name, folder)).as_posix()


def _flow(value: Any, key: str = "") -> str:
    """YAML on one line. A list of one is its item, but for `files`."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_flow(name)}: {_flow(item, name)}" for name, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        items = ", ".join(map(_flow, value))
        return items if len(value) == 1 and key != "files" else f"[{items}]"
    if isinstance(value, float) and not math.isfinite(value):
        return re.sub("inf|nan", r".\g<0>", str(value))
    plain = isinstance(value, str) and _PLAIN_TEXT.fullmatch(value)
    return value if plain else json.dumps(value, ensure_ascii=False)


def _comment(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)
