"""Warnings and errors are kept until the end, so that one of them does not cost what could still be done."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from bench.errors import KernelwatchError, UnavailableError
from bench.model import Result, Run, Status, Testbed
from bench.redaction import redact

logger = logging.getLogger(__name__)

_WHOLE_SUITE = "(the whole suite)"


@dataclass
class Diagnostics:
    secrets: tuple[str, ...] = ()
    notes: list[str] = field(default_factory=list)
    """Sentences for the report, without the secrets."""
    exit_status: int = 0
    """That of the first error."""

    def note(self, *sentences: str) -> None:
        for sentence in sentences:
            if (shown := redact(sentence, self.secrets)) not in self.notes:
                self.notes.append(shown)

    def warn(self, sentence: str) -> None:
        logger.warning("%s", sentence)
        self.note(sentence)

    def fail(self, sentence: str, error: Exception, *, reported: bool = False) -> None:
        """`reported` says that the report shows the error already."""
        foreseen = isinstance(error, KernelwatchError | OSError)
        logger.error("%s", sentence, exc_info=None if foreseen else error)
        if not reported:
            self.note(sentence)
        status = error.exit_status if isinstance(error, KernelwatchError) else UnavailableError.exit_status
        self.exit_status = self.exit_status or status

    @contextmanager
    def surviving(self, consequence: str) -> Iterator[None]:
        """Even a bug of ours must not lose a measurement that cannot be made again."""
        try:
            yield
        except Exception as error:
            self.fail(f"{consequence}: {error}", error)

    def failed_run(self, error: Exception, suite: str, label: str) -> Run:
        """The run of a job that could not measure. It is reported like any failure, and never stored."""
        message = str(error) or repr(error)
        if not any(note.endswith(message) for note in self.notes):
            self.fail(message, error, reported=True)
        failure = Result(name=_WHOLE_SUITE, status=Status.ERROR, message=message)
        return Run(suite=suite, testbed=Testbed(label=label), partial=True, results=(failure,))


def measured_nothing(run: Run) -> bool:
    return not run.forecasts and all(result.name == _WHOLE_SUITE for result in run.results)
