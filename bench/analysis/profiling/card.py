"""What a card's driver says of it. A built-in profile of a like card gives what no driver says."""

from functools import partial
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from bench.analysis.profile import Profile, builtin_profiles, load_profile
from bench.errors import InputError
from bench.measure.protocol import DeviceInfo, Fault

_NEAREST = {80: "a100", 86: "rtx4090", 87: "a100", 89: "rtx4090"}
"""By compute capability. Older cards are taken to be like the A100, and newer ones like the H100."""


def describe_card(info: DeviceInfo, facts: Any, like: Profile | None) -> Profile:
    """The sizes are this card's; the speeds are still those of the profile that it is like."""
    if (index := cuda_index(info)) is not None:
        card = _as_cuda_sees(index, like)
    elif like := like or (load_profile("mi250") if "AMD" in info.platform else None):
        card = replace(
            like,
            architecture=info.name.partition(":")[0] if info.name.startswith("gfx") else like.architecture,
            clock=facts.max_clock_frequency * 1e6 or like.clock,
            limits=replace(like.limits, group_size=facts.max_work_group_size),
            # AMD's driver reports the first level.
            l2=replace(like.l2, bytes=info.cache if info.cache > like.l1.bytes else like.l2.bytes),
        )
    else:
        raise InputError(
            f"the driver of {info.name} does not tell its warps and registers. Name the profile of a similar "
            f"card with --like: {', '.join(builtin_profiles())}, or a file with the data sheet's limits"
        )
    return replace(card, device=info.board or info.name, multiprocessors=info.compute_units)


def cuda_index(info: DeviceInfo) -> int | None:
    """The same card's number in CUDA."""
    if "NVIDIA" not in info.platform:
        return None
    from bench.backends.cuda.driver import list_cards

    return next((card.index for card in list_cards().devices if card.name == info.name), None)


def cuda_floor(info: DeviceInfo, scratch: Path) -> float | None:
    """None for another maker's card, and without the extra `kernelwatch[cuda]`."""
    if (index := cuda_index(info)) is None:
        return None
    try:
        from bench.backends.cuda.device import CudaDevice

        return CudaDevice(index, scratch).launch_floor()
    except (ImportError, Fault):
        return None


def _as_cuda_sees(index: int, like: Profile | None) -> Profile:
    from cuda.bindings.driver import cuDeviceGet

    from bench.backends.cuda.driver import attribute, call

    ask = partial(attribute, call(cuDeviceGet, index))
    capability = 10 * ask("COMPUTE_CAPABILITY_MAJOR") + ask("COMPUTE_CAPABILITY_MINOR")
    like = like or load_profile(_NEAREST.get(capability, "a100" if capability < 80 else "h100"))
    shared = ask("MAX_SHARED_MEMORY_PER_MULTIPROCESSOR")
    return replace(
        like,
        architecture=f"sm_{capability}",
        clock=ask("CLOCK_RATE") * 1e3,
        limits=replace(
            like.limits,
            warps=ask("MAX_THREADS_PER_MULTIPROCESSOR") // like.warp_size,
            groups=ask("MAX_BLOCKS_PER_MULTIPROCESSOR"),
            registers=ask("MAX_REGISTERS_PER_MULTIPROCESSOR"),
            shared_bytes=shared,
            shared_reserve=ask("RESERVED_SHARED_MEMORY_PER_BLOCK"),
            group_size=ask("MAX_THREADS_PER_BLOCK"),
        ),
        l2=replace(like.l2, bytes=ask("L2_CACHE_SIZE")),
        l1=replace(like.l1, bytes=shared + max(like.l1.bytes - like.limits.shared_bytes, 0)),
    )
