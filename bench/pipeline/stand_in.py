"""The run of a leg that could not measure. It is reported like any failure, and never stored."""

from bench.model import Result, Run, Status, Testbed
from bench.pipeline.step import Step

_NAME = "(the whole suite)"


def stand_in(step: Step, error: Exception, label: str) -> Run:
    message = str(error) or repr(error)
    step.troubles.fail(message, error, reported=True)
    failure = Result(name=_NAME, status=Status.ERROR, message=message)
    return Run(suite=step.inputs.name, testbed=Testbed(label=label), partial=True, results=(failure,))


def measured_nothing(run: Run) -> bool:
    return all(result.name == _NAME for result in run.results)
