"""The `kernelwatch` command. A command imports what it needs when it runs, so `--help` is quick."""

import logging
import sys
from importlib import import_module

import click

from bench import __version__
from bench.collector import collect_seldom
from bench.errors import KernelwatchError, UnavailableError

_COMMAND_MODULES = {
    "run": "measure",
    "compare": "measure",
    "forecast": "forecast",
    "profile": "profile",
    "check": "check",
    "bisect": "bisect",
    "calibrate": "calibrate",
    "devices": "devices",
    "init": "init",
    "capture": "capture",
    "read": "read",
    "diff": "read",
    "report": "report",
    "history": "history",
    "site": "site",
}


class _Log(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        click.echo(("error: " if record.levelno >= logging.ERROR else "") + self.format(record), err=True)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMAND_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMAND_MODULES:
            return None
        command: click.Command = getattr(import_module(f"bench.cli.{_COMMAND_MODULES[cmd_name]}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> None:
        try:
            super().invoke(ctx)
        except KernelwatchError as error:
            click.echo(f"error: {error}", err=True)
            sys.exit(error.exit_status)
        except BrokenPipeError:
            raise  # Click ends quietly, as `| head` expects.
        except OSError as error:
            click.echo(f"error: {error}", err=True)
            sys.exit(UnavailableError.exit_status)
        except KeyboardInterrupt:
            sys.exit(130)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="kernelwatch")
def main() -> None:
    """Benchmark OpenCL kernels or any program, and tell whether a change made them slower."""
    collect_seldom()
    logging.basicConfig(format="%(message)s", handlers=[_Log()])
    logging.getLogger("bench").setLevel(logging.INFO)
