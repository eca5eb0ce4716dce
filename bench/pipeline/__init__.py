"""The GitHub action: a front end over the functions that the command line uses. `stages` has the order."""

import logging
import os
import signal
from contextlib import chdir

from bench.ci.github.inputs import read_inputs
from bench.ci.github.log import take_over_logging
from bench.ci.github.outputs import Outputs
from bench.ci.github.runner import Runner
from bench.collector import collect_seldom
from bench.errors import KernelwatchError, UnavailableError
from bench.pipeline.children import hide_from_children
from bench.pipeline.stages import run_step
from bench.pipeline.step import open_step
from bench.processes import stop_on_signals

logger = logging.getLogger(__name__)


def main() -> int:
    log = take_over_logging()
    stop_on_signals()
    hide_from_children()
    collect_seldom()
    runner = None
    try:
        runner = Runner.of(os.environ)
        inputs = read_inputs(os.environ)
        log.secrets = inputs.secrets
        with chdir(runner.workspace), open_step(inputs, runner, os.environ) as step:
            return run_step(step)
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except KernelwatchError as error:
        logger.error("%s", error)
        status = error.exit_status
    except Exception:
        # Python's own traceback would reach the runner unescaped, with whatever text it quotes.
        logger.exception("Kernelwatch has a bug; please report it.")
        status = UnavailableError.exit_status
    if runner:
        runner.set_outputs(Outputs().by_name())
    return status
