"""The object that a `host` hook gets. Users' hooks are written against it, so it is public."""

from collections.abc import Mapping
from typing import Any

from numpy.typing import ArrayLike, NDArray

from bench.backends.kernel.binding import Binder
from bench.backends.kernel.commands import Commands
from bench.suite.expressions import Scope
from bench.suite.schema import Launch, Where


class Host:
    """What a `host` hook drives the device with. Launches and fills count towards the case's time."""

    def __init__(self, commands: Commands, binder: Binder, scope: Scope, at: Where) -> None:
        self._commands = commands
        self._binder = binder
        self._scope = scope
        self._at = at

    def launch(
        self,
        kernel: str,
        *,
        global_size: Any = None,
        cover: Any = None,
        groups: Any = None,
        local: Any = None,
        args: Mapping[str, Any] | None = None,
        grid: Any = None,
        block: Any = None,
        shared: int = 0,
        offset: Any = None,
    ) -> None:
        """Launch a kernel. `args` overrides the case's values; a string in it names a buffer."""
        launch = Launch(
            kernel, global_size, cover, groups, local, grid=grid, block=block, shared=shared, offset=offset
        )
        self._commands.launch(self._binder.bind(launch, args or {}, self._scope, self._at))

    def read(self, name: str) -> NDArray[Any]:
        """A copy of a buffer, once the commands before it have finished."""
        return self._commands.read(name, self._at)

    def write(self, name: str, values: ArrayLike) -> None:
        self._commands.write(name, values, self._at)

    def fill(self, name: str, value: Any) -> None:
        self._commands.fill(name, value, self._at)

    def swap(self, first: str, second: str) -> None:
        self._commands.swap(first, second, self._at)
