"""One side of the case in hand. Each public method is a request."""

from __future__ import annotations

import gc
import importlib.util
import inspect
import itertools
import os
import random
import sys
import time
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from . import frameworks, memory, values
from .cuda import Activity, Driver
from .triton_kernels import watching_triton

_SEED = 20240229
_LONGEST_REPEATED_TURN = 0.02
_SPACERS, _SPACER_SIZES = 8, range(2**10, 2**16, 16)
"""Too large for Python's own pools, and too small for pages of their own."""


class NoSuchFunctionError(Exception):
    """The suite and the file don't agree."""


class Subject:
    def __init__(self) -> None:
        self._modules: dict[str, ModuleType] = {}
        self._call: Callable[[], Any] = lambda: None
        self._driver = Driver()
        self._activity = Activity()
        self._spacers: list[bytes] = []
        self._move_heap()

    def load(self, file: str, folders: list[str]) -> None:
        """Import a file, which finds its neighbours and the project in `folders`."""
        sys.path[:] = dict.fromkeys([*folders, *sys.path])
        if file in self._modules:
            return
        name = Path(file).stem
        if name in sys.modules or name in getattr(sys, "stdlib_module_names", ()):
            name = f"{name}_{len(self._modules)}"
        spec = importlib.util.spec_from_file_location(name, file)
        assert spec
        assert spec.loader
        sys.modules[name] = module = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(module)
        except BaseException:
            del sys.modules[name]
            raise
        self._modules[file] = module

    def set_up(self, file: str, function: str, params: dict[str, Any]) -> list[str]:
        """Returns the params that the function took."""
        self.release()
        self._driver.move_allocations()
        self._move_heap()
        call, taken = self._invoke(file, function, params)
        self._move_heap()
        if not callable(call):
            raise NoSuchFunctionError(
                f"{function}() must return the callable to time, not {type(call).__name__}"
            )
        self._call = call
        return taken

    def release(self) -> None:
        """Give the case's memory back, which on a GPU the other side may need."""
        self._call = lambda: None
        self._activity.stop()
        if self._driver.is_in_use():
            frameworks.release_memory()
            if frameworks.memory_in_use():  # Cycles may hold some, but collecting them is slow.
                gc.collect()
                frameworks.release_memory()

    def result(self, folder: str | None) -> dict[str, Any]:
        """Call once, and describe what came back. Its arrays are saved in `folder`."""
        with watching_triton() as kernels:
            result = self._finished_call()
        return {**values.describe(result, folder), "kernels": kernels}

    def reference(self, file: str, function: str, params: dict[str, Any], folder: str) -> dict[str, Any]:
        result, _ = self._invoke(file, function, params)
        self._wait(result)
        return values.describe(result, folder)

    def calibrate(self, seconds: float) -> dict[str, Any]:
        """Warm up for about this long, and find where the work is done."""
        self._finished_call()
        is_traced = self._driver.is_in_use() and self._activity.start()
        if is_traced:
            self._finished_call()
            if not self._activity.busy_time():
                self._activity.stop()
        busy, own, calls = _processor_time(), time.thread_time(), 1
        while (turn := self.turn(calls, warm=False))["wall"] * calls < seconds:
            calls *= 2
        if turn["wall"] * calls < _LONGEST_REPEATED_TURN:  # One interruption must not decide the plan.
            turn = min(turn, *(self.turn(calls, warm=True) for _ in range(2)), key=lambda one: one["wall"])
        busy, own = _processor_time() - busy, time.thread_time() - own
        return {
            **turn,
            "one_thread": own > 0.9 * busy,
            "untraced_gpu": not is_traced and (self._driver.is_in_use() or frameworks.uses_other_gpu()),
        }

    def turn(self, calls: int, warm: bool) -> dict[str, Any]:
        """The seconds of one call, on the host's clock and on the device."""
        if warm:  # The other side has had the caches, or the GPU.
            self._finished_call()
        if not self._activity.is_on:
            return {"wall": self._clocked(calls) / calls, "device": None}
        self._activity.busy_time()
        if warm:  # The first launch after a reading keeps CUPTI, and so the host, busy for longer.
            self._finished_call()
        start = time.perf_counter()
        for _ in range(calls):  # Each is awaited, or calls on different streams would overlap.
            self._finished_call()
        wall = time.perf_counter() - start
        return {"wall": wall / calls, "device": self._activity.busy_time() / (calls + warm)}

    def peaks(self) -> dict[str, int | None]:
        """The most bytes that a call holds, beyond what is held before it."""
        self._activity.stop()
        on_gpu = self._driver.is_in_use() or frameworks.uses_other_gpu()
        return {
            "host": memory.host_peak(self._finished_call),
            "device": memory.device_peak(self._finished_call) if on_gpu else None,
        }

    def _move_heap(self) -> None:
        """Arrays' alignment changes a time by a percent or so, and must not favour one side throughout."""
        sizes = random.SystemRandom().sample(_SPACER_SIZES, _SPACERS)
        self._spacers = [*self._spacers[-2 * _SPACERS :], *map(bytes, sizes)]

    def _clocked(self, calls: int) -> float:
        call = self._call
        if "jax" in sys.modules:
            call = lambda: frameworks.await_result(self._call())  # noqa: E731
        start = time.perf_counter()
        for _ in itertools.repeat(None, calls):
            call()
        self._wait(None)
        return time.perf_counter() - start

    def _finished_call(self) -> Any:
        result = self._call()
        self._wait(result)
        return result

    def _wait(self, result: Any) -> None:
        frameworks.await_all(result)
        self._driver.synchronize()

    def _invoke(self, file: str, name: str, params: dict[str, Any]) -> tuple[Any, list[str]]:
        function = getattr(self._modules[file], name, None)
        if not callable(function):
            raise NoSuchFunctionError(f"{Path(file).name} has no function '{name}'")
        offered = {key: tuple(value) if isinstance(value, list) else value for key, value in params.items()}
        given = {}
        for parameter in inspect.signature(function).parameters.values():
            if parameter.kind is parameter.VAR_KEYWORD:
                given.update(offered)
            elif parameter.name in offered:
                given[parameter.name] = offered[parameter.name]
            elif parameter.name == "rng":
                given["rng"] = importlib.import_module("numpy.random").default_rng(_SEED)
            elif parameter.default is parameter.empty and parameter.kind is not parameter.VAR_POSITIONAL:
                known = ", ".join([*params, "rng"])
                raise NoSuchFunctionError(f"{name}() takes '{parameter.name}', but the case has only {known}")
        random.seed(_SEED)
        frameworks.seed(_SEED)
        seeded, result = frameworks.seedable(), function(**given)
        if frameworks.seedable() != seeded:  # The function imported one itself, too late for the seed.
            del result
            return self._invoke(file, name, params)
        return result, sorted(given.keys() & params.keys())


def _processor_time() -> float:
    """Of all this process's threads, and of the children that it has waited for."""
    return time.process_time() + sum(os.times()[2:4])
