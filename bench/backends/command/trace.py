"""`trace: true`: one more result for each OpenCL kernel that a command launches."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

from bench.backends.interceptor.library import Interceptor
from bench.backends.interceptor.records import Recording
from bench.errors import UnavailableError
from bench.measure.protocol import Fault
from bench.measure.shell import Shell
from bench.model import TIME, Result

_NOTHING_SEEN = "`trace` saw no OpenCL kernel launched"


def traced(run: Callable[[Shell], list[Result]], shell: Shell, folder: Path) -> list[Result]:
    """The run's own results, and each kernel's device time summed over its launches."""
    with shell.launcher.scratch() as records:
        recording = Recording(records)
        shell.launcher.hand_over(records)
        try:
            variables = _interceptor(shell.scratch).variables(recording, shell.variables(folder))
            results = run(replace(shell, extra={**shell.extra, **variables}))
            times = recording.device_times()
        except UnavailableError as error:
            raise Fault(str(error)) from None
    if not times:
        return [first.replace(notes=(*first.notes, _NOTHING_SEEN)) for first in results[:1]] + results[1:]
    taken = {result.name for result in results}  # A harness may name a benchmark after its kernel.
    return results + [
        Result(name=kernel, metric="device_time" if kernel in taken else TIME, value=seconds)
        for kernel, seconds in sorted(times.items())
    ]


@cache
def _interceptor(scratch: Path) -> Interceptor:
    return Interceptor(scratch / "interceptor")
