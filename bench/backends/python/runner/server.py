"""Answer requests, one line of JSON each, until the input ends."""

from __future__ import annotations

import faulthandler
import json
import os
import sys
import traceback
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import Any

from .subject import NoSuchFunctionError, Subject

_SKIPS = ("SkipTest", "Skipped")
"""The exceptions of unittest and of pytest."""


def serve() -> None:
    faulthandler.enable()
    _write_only_libraries_bytecode()
    requests, answers = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    # What the user's code prints or reads must not mix with the conversation.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    subject = Subject()
    for line in requests:
        request = json.loads(line)
        try:
            answer = {"value": getattr(subject, request["method"])(**request["arguments"])}
        except BaseException as error:
            answer = _failure(error)
        sys.stdout.flush()
        print(json.dumps(answer), file=answers, flush=True)
    os._exit(0)


def _write_only_libraries_bytecode() -> None:
    """The checkout must stay as it is. But uv installs no bytecode, and each round would compile PyTorch."""
    write = SourceFileLoader.set_data

    def set_data(self: SourceFileLoader, path: str, data: Any, **options: Any) -> None:
        if "site-packages" in Path(path).parts:
            write(self, path, data, **options)

    SourceFileLoader.set_data = set_data  # type: ignore[method-assign]
    os.environ["PYTHONDONTWRITEBYTECODE"] = "1"  # For its children.


def _failure(error: BaseException) -> dict[str, Any]:
    if type(error).__name__ in _SKIPS:
        return {"error": str(error) or "the function skipped it", "skipped": True}
    if isinstance(error, NoSuchFunctionError):
        return {"error": str(error)}
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if Path(frame.filename).parent != Path(__file__).parent and not frame.filename.startswith("<frozen")
    ]
    cause = "".join(traceback.format_exception_only(type(error), error)).strip()
    return {"error": cause, "traceback": "".join(traceback.format_list(frames[-8:])).rstrip()}
