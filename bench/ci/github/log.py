"""The step's log. The runner obeys commands that it finds there, so all that we print passes through here."""

import logging
import re
import sys

from bench.redaction import redact

_ANNOTATIONS = {logging.WARNING: "warning", logging.ERROR: "error", logging.CRITICAL: "error"}


def as_text(message: str) -> str:
    """Break up what the runner would obey: `::` at the start of a line, and `##[` anywhere."""
    # The runner's search skips invisible characters, so they could hide either mark from us.
    lines = (
        "".join(sign if sign.isprintable() else "\ufffd" for sign in line.expandtabs())
        for line in message.splitlines()
    )
    return "\n".join(re.sub(r"^( *):(?=:)", r"\1: ", line).replace("##[", "## [") for line in lines)


class RunnerLog(logging.Handler):
    """Warnings and errors become annotations, with a record's `annotation` as their properties."""

    secrets: tuple[str, ...] = ()

    def emit(self, record: logging.LogRecord) -> None:
        text = as_text(redact(self.format(record), self.secrets))
        if kind := _ANNOTATIONS.get(record.levelno):
            properties = getattr(record, "annotation", {"title": "Kernelwatch"})
            listed = ",".join(f"{name}={self._property(str(value))}" for name, value in properties.items())
            text = f"::{kind} {listed}::{_escaped(text)}"
        # The runner reads UTF-8, whatever the job's locale is.
        sys.stdout.buffer.write(f"{text}\n".encode())
        sys.stdout.buffer.flush()

    def _property(self, value: str) -> str:
        return _escaped(as_text(redact(value, self.secrets))).replace(":", "%3A").replace(",", "%2C")


def _escaped(text: str) -> str:
    return text.replace("%", "%25").replace("\n", "%0A")


def take_over_logging() -> RunnerLog:
    handler = RunnerLog()
    logging.basicConfig(format="%(message)s", handlers=[handler], force=True)
    logging.captureWarnings(True)
    logging.getLogger("bench").setLevel(logging.INFO)
    return handler
