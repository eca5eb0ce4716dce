"""A profile of the GPU in this machine."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import pyopencl as cl
from msgspec.structs import replace

from bench.analysis.profile import Profile
from bench.analysis.profiling.card import cuda_floor, describe_card
from bench.analysis.profiling.fit import fit_profile
from bench.analysis.profiling.sweeps import Microbenchmarks, Sweeps
from bench.backends.opencl.device import OpenCLDevice
from bench.backends.opencl.drivers import list_devices
from bench.errors import InputError, UnavailableError
from bench.measure.host import turn_at
from bench.measure.protocol import Fault
from bench.measure.selection import select


def measure_profile(
    name: str, selector: str, like: Profile | None, progress: Callable[[str], None]
) -> tuple[Profile, Sweeps]:
    """Of the first device that the selector names, with the times that its figures were taken from."""
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        info = select(selector, list_devices(scratch))[0][0]
        if info.kind != "gpu":
            raise InputError(f"{info.name} is not a GPU, and the forecast models nothing else")
        try:
            device = OpenCLDevice(info.index, scratch)
            card = describe_card(info, device.facts, like)
            with turn_at(f"{info.name} {info.index}"):
                sweeps = Microbenchmarks(device, card).run(progress)
                if floor := cuda_floor(info, scratch):
                    sweeps["cuda_floor"] = [(1, float(f"{floor:.4g}"))]
        except (Fault, cl.Error) as error:
            raise UnavailableError(f"the microbenchmarks do not run on {info.name}: {error}") from None
    source = f"kernelwatch profile, with driver {info.driver}"
    return replace(fit_profile(card, sweeps), name=name, validated=False, source=source), sweeps
