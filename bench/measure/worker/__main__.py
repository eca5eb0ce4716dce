"""Answer the manager's requests until it ends us."""

import sys
import traceback
from functools import cached_property
from typing import TYPE_CHECKING, Any

from bench.measure.protocol import (
    BUILD_GRACE,
    NURSERY,
    Assignment,
    Expand,
    Failure,
    Fault,
    ListDevices,
    Renew,
    Role,
    Round,
    TryDevice,
)
from bench.measure.worker.channel import Channel
from bench.measure.worker.nursery import fork_workers, make_way
from bench.suite.cases import Case
from bench.suite.expansion import case_scope, expand
from bench.suite.schema import Mistake
from bench.suite.sources import read_code

if TYPE_CHECKING:
    from bench.backends.opencl.device import OpenCLDevice


class Worker:
    """OpenCL is imported on first use, since a suite of programs needs none."""

    def __init__(self, channel: Channel, assignment: Assignment) -> None:
        self._channel = channel
        self._assignment = assignment

    @cached_property
    def _device(self) -> "OpenCLDevice":
        from bench.backends.opencl.device import OpenCLDevice

        assert self._assignment.device is not None
        return OpenCLDevice(self._assignment.device, self._assignment.scratch)

    def answer(self, request: Renew | ListDevices | TryDevice | Expand | Round) -> Any:
        match request:
            case Renew():
                return make_way()
            case ListDevices():
                from bench.backends.opencl.drivers import list_devices

                return list_devices(self._assignment.scratch)
            case TryDevice():
                self._channel.stage("building a trivial kernel", grace=BUILD_GRACE)
                return self._device.launch_floor()
            case Expand(role, programs):
                self._channel.stage("reading the suite", role)
                return self._cases(role, programs)
            case Round():
                from bench.measure.worker.sampling import play

                return play(request, self._assignment, self._device, self._channel)

    def _cases(self, role: Role, programs: bool) -> list[Case]:
        side = self._assignment.sides[role]
        context = {} if programs else {"device": self._device.facts}
        cases = expand(side.suite, context, programs=programs)
        if role == "head" and not programs:
            # A missing file should stop the run now, rather than after the cases before it.
            if side.suite.hooks:
                side.data.find(side.suite.hooks, ("hooks",))
            for case in {case.benchmark: case for case in cases if not case.skipped}.values():
                scope = case_scope(side.benchmark(case), case.axes, context, case.at)
                read_code(side.benchmark(case), scope, side, case.at)
        return cases


def main() -> None:
    if NURSERY in sys.argv:
        fork_workers()
    channel = Channel()
    worker = Worker(channel, channel.receive())
    while True:
        request = channel.receive()
        try:
            channel.send("answer", worker.answer(request))
        except Mistake as mistake:
            channel.send("failure", Failure("error", str(mistake), mistake.at))
        except Fault as fault:
            channel.send("failure", Failure(fault.status, str(fault)))
        except Exception as error:
            # A driver's refusal, a full memory or an unreadable file: each names its own cause.
            channel.send("failure", Failure("error", traceback.format_exception_only(error)[-1].strip()))


main()
