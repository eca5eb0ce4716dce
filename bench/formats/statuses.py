"""The `status` that a user's own script gives a figure."""

import re

from bench.formats.rows import Row
from bench.model import Status

_WORDS = {
    **dict.fromkeys(("", "ok", "pass", "passed", "success", "successful", "succeeded"), Status.OK),
    **dict.fromkeys(("done", "complete", "completed"), Status.OK),
    **dict.fromkeys(("skip", "skipped", "ignored", "disabled", "unsupported"), Status.SKIPPED),
    **dict.fromkeys(("timeout", "timedout"), Status.TIMEOUT),
    "wrong": Status.WRONG,
}


def with_status(row: Row, word: str, message: str | None) -> Row:
    """Scripts have too many words for a failure to list, so any that is not known is one."""
    status = _WORDS.get(re.sub(r"[ _-]", "", word.lower()), Status.ERROR) if word else Status.OK
    if status is not Status.OK:
        message = message or f"its status is '{word[:40]}', not 'ok'"
    return row._replace(status=status, message=message) if message else row
