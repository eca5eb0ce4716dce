"""A suite's Python hooks. Each gets the values that its parameters name."""

import importlib.util
import inspect
import random
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from functools import cache, cached_property, partial
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from bench.errors import suggestion
from bench.measure.protocol import Fault
from bench.suite.cases import Side, Tree
from bench.suite.expressions import Scope
from bench.suite.schema import Mistake, Where

_STANDARD_LIBRARY = Path(random.__file__).parent


class Hooks:
    """One hooks file, with the modules that it imports from its own tree kept from the other side's."""

    def __init__(self, file: Path, tree: Tree) -> None:
        self._file = file
        self._tree = tree
        self._root = tree.root if tree.root and file.is_relative_to(tree.root) else file.parent
        self._own_modules: dict[str, ModuleType] = {}
        specification = importlib.util.spec_from_file_location("kernelwatch_hooks", file)
        if not specification or not specification.loader:
            raise Mistake(("hooks",), f"'{file.name}' is not a Python file; its name must end in .py")
        self._module = self._own_modules[specification.name] = importlib.util.module_from_spec(specification)
        with self.running(file.name):
            specification.loader.exec_module(self._module)

    def bind(self, name: str, scope: Scope, at: Where) -> Callable[[], Any]:
        """The call, ready to be made inside `running`. Arrays are copies, which the hook may change."""
        functions = {key: value for key, value in vars(self._module).items() if callable(value)}
        if name not in functions:
            raise Mistake(at, f"{self._file.name} has no function '{name}'; {suggestion(name, functions)}")
        offered = {"rng": np.random.default_rng(0)} | scope.values
        taken = {}
        for parameter in inspect.signature(functions[name]).parameters.values():
            if parameter.kind is parameter.VAR_KEYWORD:
                taken = offered
            elif parameter.name in offered:
                taken[parameter.name] = offered[parameter.name]
            elif parameter.default is parameter.empty and parameter.kind is not parameter.VAR_POSITIONAL:
                advice = suggestion(parameter.name, offered)
                raise Mistake(
                    at, f"{name}() takes '{parameter.name}', which the case does not have; {advice}"
                )
        copies = {
            key: value.copy() if isinstance(value, np.ndarray) else value for key, value in taken.items()
        }
        return partial(functions[name], **copies)

    def call(self, name: str, scope: Scope, at: Where) -> Any:
        bound = self.bind(name, scope, at)
        with self.running(f"{name}()"):
            return bound()

    @contextmanager
    def running(self, what: str) -> Iterator[None]:
        random.seed(0)
        np.random.seed(0)
        modules, search = set(sys.modules), list(sys.path)
        sys.modules.update(self._own_modules)
        sys.path[:] = self._search_path
        try:
            with chdir(self._file.parent):
                yield
        except (Mistake, Fault):
            raise
        except (Exception, SystemExit) as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [f" at {self._file.name}:{f.lineno}" for f in frames if f.filename == str(self._file)]
            raise Fault(f"{what} failed{''.join(lines[-1:])}: {type(error).__name__}: {error}") from None
        finally:
            sys.path[:] = search
            loaded = {name: _project_files(sys.modules[name]) for name in sys.modules.keys() - modules}
            for name, files in loaded.items():
                if any(file.is_relative_to(self._root) or self._tree.is_foreign(file) for file in files):
                    self._own_modules[name] = sys.modules.pop(name)
        for name, files in loaded.items():
            if any(map(self._tree.is_foreign, files)):
                raise Fault(f"{what} imported '{name}' from the other side's tree")

    @cached_property
    def _search_path(self) -> list[str]:
        """An editable install puts head's folders on the path; each side gets its own in their place."""
        own = [str(twin) if (twin := self._tree.place(entry)).is_dir() else entry for entry in sys.path]
        return [str(self._file.parent), str(self._root), *own]


def _project_files(module: ModuleType) -> list[Path]:
    """Where a module lies, unless that is in Python's own environment, which may be inside a tree."""
    members = getattr(module, "__dict__", {})
    places = map(Path, filter(None, [members.get("__file__"), *(members.get("__path__") or ())]))
    return [p for p in places if "site-packages" not in p.parts and not p.is_relative_to(_STANDARD_LIBRARY)]


_load = cache(Hooks)


def hooks_of(side: Side, at: Where) -> Hooks:
    if not side.suite.hooks:
        raise Mistake(at, "`call` needs a hooks file; add `hooks: hooks.py` at the top of the suite")
    return _load(side.data.find(side.suite.hooks, ("hooks",)), side.data)
