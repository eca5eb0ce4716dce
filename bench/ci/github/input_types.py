"""How an input's text becomes a value. What only some steps need is imported when its input is given."""

import re
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, PlainValidator

from bench.errors import InputError, suggestion
from bench.model import Shard


def _switch(text: str) -> bool:
    if text.lower() not in ("true", "false"):
        raise ValueError("should be 'true' or 'false'")
    return text.lower() == "true"


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def _names(text: str) -> list[str]:
    return _lines(text.replace(",", "\n"))


def _mentions(names: tuple[str, ...]) -> tuple[str, ...]:
    if not all(re.fullmatch(r"@[\w.-]+(/[\w.-]+)?", name) for name in names):
        raise ValueError("should be users or teams, each starting with @, separated by commas")
    return names


def _percentage(text: str) -> float:
    if not re.fullmatch(r"\d{1,2}(\.\d+)? *%", text):
        raise ValueError("should be a percentage below 100, such as 2%")
    return float(text.removesuffix("%")) / 100


def _threshold(text: str) -> float:
    from bench.stats.alerts import parse_threshold

    try:
        return parse_threshold(text)
    except InputError as error:
        raise ValueError(str(error)) from None


def _shard(text: str) -> Shard:
    from bench.suite.load import parse_shard

    try:
        return parse_shard(text)
    except InputError as error:
        raise ValueError(str(error)) from None


def _tool(name: str) -> str:
    from bench.formats import TOOLS

    if name not in TOOLS:
        raise ValueError(f"no such tool; {suggestion(name, TOOLS)}")
    return name


def _web_address(text: str) -> str:
    if not re.fullmatch(r"(https?|file)://[^\s<>()]+", text):
        raise ValueError("should be an address such as https://example.org/project")
    return text.rstrip("/")


Switch = Annotated[bool, BeforeValidator(_switch)]
Lines = Annotated[tuple[str, ...], BeforeValidator(_lines)]
Names = Annotated[tuple[str, ...], BeforeValidator(_names)]
Mentions = Annotated[Names, AfterValidator(_mentions)]
Percentage = Annotated[float, BeforeValidator(_percentage)]
Threshold = Annotated[float, BeforeValidator(_threshold)]
ShardOf = Annotated[Shard, PlainValidator(_shard)]
Tool = Annotated[str, AfterValidator(_tool)]
WebAddress = Annotated[str, AfterValidator(_web_address)]
