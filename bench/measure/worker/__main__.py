"""Answer the manager's requests until it ends us."""

import sys
import traceback
from dataclasses import replace

from bench.measure.protocol import FORK_SERVER, Failure, Fault
from bench.measure.worker.channel import Channel
from bench.measure.worker.forkserver import fork_workers
from bench.suite.schema import Mistake


def main() -> None:
    if sys.argv[1:2] == [FORK_SERVER]:
        fork_workers(sys.argv[2:])
    channel = Channel()
    context = replace(channel.receive(), stage=channel.stage)
    while True:
        request = channel.receive()
        try:
            channel.send("answer", request.answer(context))
        except Mistake as mistake:
            channel.send("failure", Failure("error", str(mistake), mistake.at))
        except Fault as fault:
            channel.send("failure", fault.failure)
        except Exception as error:
            # A driver's refusal, a full memory or an unreadable file: each names its own cause.
            channel.send("failure", Failure("error", traceback.format_exception_only(error)[-1].strip()))


main()
