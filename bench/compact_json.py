"""Our own JSON: records and plain values as UTF-8, and faults that name their place."""

import json
import re

import msgspec


def dump(value: object) -> bytes:
    try:
        return msgspec.json.encode(value)
    except UnicodeEncodeError:
        # Half a character, as in a commit message that was cut short, must not cost a run.
        text = json.dumps(msgspec.to_builtins(value), ensure_ascii=False, separators=(",", ":"))
        return text.encode(errors="replace")


UNREADABLE = (msgspec.DecodeError, UnicodeError, RecursionError)
"""What reading JSON into records raises for bad input."""


def describe_fault(error: Exception, within: str = "") -> str:
    """Such as `results[0].value: Expected float, got str`."""
    cause, _, place = str(error).partition(" - at `$")
    cause = re.sub(r"`float` [<>]= -?1\.797\S+", "a finite number", cause)
    return ": ".join(filter(None, [(within + place.removesuffix("`")).lstrip("."), cause]))
