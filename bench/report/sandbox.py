"""The process that renders a user's template: in Jinja's sandbox, with no other file in reach."""

import json
import sys
import traceback
from collections.abc import Mapping

from jinja2 import TemplateSyntaxError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from bench.report.templating import FILTERS

_MAX_MEMORY = 2**30


def render(name: str, source: str, values: Mapping[str, object], limit: int) -> None:
    environment = ImmutableSandboxedEnvironment(trim_blocks=True, lstrip_blocks=True)
    environment.filters |= FILTERS
    try:
        for piece in environment.from_string(source).generate(values):
            limit -= sys.stdout.buffer.write(piece.encode(errors="backslashreplace"))
            if limit < 0:
                return
    except TemplateSyntaxError as error:
        sys.exit(f"{name}:{error.lineno}: {error.message}")
    except MemoryError:
        sys.exit(f"{name}: the template needs more than {_MAX_MEMORY >> 30} GiB of memory")
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f":{frame.lineno}" for frame in frames if frame.filename == "<template>"]
        sys.exit(f"{name}{''.join(lines[-1:])}: {type(error).__name__}: {error}")


if __name__ == "__main__":
    request = json.load(sys.stdin)
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (_MAX_MEMORY, _MAX_MEMORY))
    render(**request)
