"""Rules from a suite file, with their percentages and units worked out."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from bench.errors import InputError
from bench.formats.units import parse_unit
from bench.model import Better
from bench.rules.rule import Rule, Rules, Settings
from bench.stats.alerts import parse_threshold
from bench.suite import schema
from bench.suite.load import SuiteFile, load_settings
from bench.suite.schema import Mistake, key_of

DEFAULT_FILE = "kernelwatch.yml"
_SELECTORS = ("match", "metric", "testbed")
_QUANTITY = re.compile(
    r"([-+]?(?:\d{1,3}(?:,\d{3})+|\d+|(?=\.\d))(?:\.\d+)?(?:[eE][-+]?\d+)?)\s*([^\d,.].*)?"
)


def load_rules(path: Path | None, name: str | None = None) -> Rules:
    """Without a path, those of the working folder's kernelwatch.yml, if there is one.

    `name` is what messages call the file.
    """
    if path is None:
        return load_rules(Path(DEFAULT_FILE)) if Path(DEFAULT_FILE).is_file() else Rules()
    file = load_settings(path, name or str(path))
    try:
        rules = tuple(_rule(file, number, rule) for number, rule in enumerate(file.suite.rules or ()))
    except Mistake as mistake:
        raise file.explain(mistake) from None
    return Rules(rules, _own_settings(file.yaml.data))


def _own_settings(data: Any) -> dict[str, Settings]:
    """A mistake in them is named by the job that runs the suite."""
    benchmarks = data.get("benchmarks") if isinstance(data, dict) else None
    found: dict[str, Settings] = {}
    for name, keys in benchmarks.items() if isinstance(benchmarks, dict) else ():
        own = found[str(name)] = {}
        if isinstance(keys, dict):
            own["muted"] = keys.get("alert") is False
            if keys.get("renamed-from"):
                own["renamed_from"] = str(keys["renamed-from"])
            with suppress(InputError):
                own["tolerance"] = _tolerance(str(keys.get("tolerance")))
    return found


def _rule(file: SuiteFile, number: int, written: schema.Rule) -> Rule:
    at = ("rules", number)
    given = {key: value for key, value in asdict(written).items() if value is not None}
    settings = {key: value for key, value in given.items() if key not in _SELECTORS}
    if not settings:
        raise Mistake(at, "this rule sets nothing; add a setting, such as `alert: false`")
    if (written.renamed_from or "").count("*") not in (0, written.match.count("*")):
        raise Mistake((*at, "renamed-from"), "renamed-from needs one * for each * in match")
    if "limit" in settings:
        settings["limit"] = file.yaml.data["rules"][number]["limit"]  # Validation takes `true` for 1.
    for key in _PARSERS.keys() & settings.keys():
        try:
            settings[key] = _PARSERS[key](settings[key])
        except InputError as error:
            raise Mistake((*at, key_of(key)), f"{key_of(key)}: {error}") from None
    if "alert" in settings:
        settings["muted"] = not settings.pop("alert")
    if "accept" in settings:
        settings["accepted_at"] = settings.pop("accept")
    limit_unit = None
    if "limit" in settings:
        settings["limit"], limit_unit = settings["limit"]
    origin = f"{file.yaml.name}:{file.yaml.line(at)}"
    return Rule(origin, written.match, written.metric, written.testbed, settings, limit_unit)


def _tolerance(text: str) -> float:
    match = re.fullmatch(r"\s*(\d{1,6}(?:\.\d*)?|\.\d+)\s*%\s*", text)
    if not match:
        raise InputError(f"'{text}' is not a percentage, such as 2%")
    return float(match[1]) / 100


def _limit(written: float | str) -> tuple[float, str | None]:
    """The value in its base unit, and that unit."""
    match = _QUANTITY.fullmatch(str(written).strip())
    if match:
        value, unit = float(match[1].replace(",", "")), parse_unit(match[2] or "")
        if math.isfinite(value * unit.scale):
            return unit.to_base(value), unit.base or None
    raise InputError(f"'{written}' is not a number with a unit, such as 2 MB or 1.5 ms")


def _commit(text: str) -> str:
    if not re.fullmatch(r"[0-9a-fA-F]{7,64}", text):
        raise InputError(f"'{text}' is not a commit's hash, or its first 7 digits or more")
    return text.lower()


_PARSERS: dict[str, Callable[[Any], object]] = {
    "tolerance": _tolerance,
    "alert_threshold": parse_threshold,
    "fail_threshold": parse_threshold,
    "limit": _limit,
    "better": Better,
    "accept": _commit,
}
