"""Give CUDA's `__constant__` and `__device__` variables the case's buffers and values of the same name."""

import numpy as np

from bench.backends.kernel.binding import Binder
from bench.backends.kernel.device import Kind, Memory
from bench.backends.kernel.plan import Plan
from bench.suite.expressions import identifier
from bench.suite.schema import Mistake


def set_variables(plan: Plan, binder: Binder) -> dict[str, Memory]:
    """Write the values. The buffers' places are returned, to be restored and checked like any buffer's."""
    places = {}
    for name, parameter in plan.variables.items():
        at = (*plan.case.at, "data" if name in plan.benchmark.data else "args", name)
        content = None
        if array := plan.inputs.arrays.get(name):
            binder.check_element(parameter, array, at)
            nbytes = array.nbytes
        elif (value := plan.scope.values.get(identifier(name))) is not None:
            items = np.atleast_1d(value) if parameter.kind is Kind.BUFFER else [value]
            content = b"".join(binder.by_value(parameter, item, at) for item in items)
            nbytes = len(content)
        else:
            continue
        variable = plan.kernels.build().variable(name)
        if nbytes > variable.nbytes:
            raise Mistake(
                at, f"'{name}' has {variable.nbytes} bytes in the source, but {nbytes} in the suite"
            )
        place = variable if nbytes == variable.nbytes else variable.region(0, nbytes)
        if content is None:
            places[name] = place
        else:
            place.write(np.frombuffer(content, np.uint8))
    return places
