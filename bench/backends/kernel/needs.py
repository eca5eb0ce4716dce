"""What a case needs of a device, known before it is built."""

import re
from typing import Any

from bench.measure.protocol import Fault
from bench.suite.expressions import Scope
from bench.suite.schema import Argument, Benchmark, Where

_DOUBLE = re.compile(r"\bdouble\d*\b")


def uses_double(benchmark: Benchmark, scope: Scope, at: Where) -> bool:
    types = [item.type or item.local for item in _declarations(benchmark)]
    texts = [scope.text(text, at) for text in (*types, *benchmark.defines.values()) if isinstance(text, str)]
    named = [str(scope.values.get(text, text)) for text in texts]
    return "fp64" in benchmark.requires or any(map(_DOUBLE.search, named))


def skip_unless_supported(benchmark: Benchmark, scope: Scope, device: Any, at: Where) -> None:
    needs = list(benchmark.requires)
    needs += ["fp64"] * uses_double(benchmark, scope, at)
    needs += ["images" for item in _declarations(benchmark) if item.image]
    extensions = device.extensions.split()
    for need in needs:
        if not (device.image_support if need == "images" else {need, f"cl_khr_{need}"} & set(extensions)):
            raise Fault(f"the device has no {need}", "skipped")


def _declarations(benchmark: Benchmark) -> list[Argument]:
    return [
        item for item in (*benchmark.data.values(), *benchmark.args.values()) if isinstance(item, Argument)
    ]
