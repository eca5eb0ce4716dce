"""From the microbenchmarks' sweeps to a profile's figures."""

from collections.abc import Callable

import numpy as np
from msgspec.structs import replace

from bench.analysis.profile import Atomics, Cost, Curve, Dram, Latency, Launch, Profile
from bench.analysis.profiling.sweeps import Sweeps

_STILL_HELD = 0.9
"""Of the cache's own bandwidth."""
_STEPS_IN_A_CHASE = 4
"""Dependent instructions between two loads of a chain: an add, a mask, and two that make the address."""


def fit_profile(card: Profile, sweeps: Sweeps) -> Profile:
    """`card` gives what is not measured: the architecture, its limits and sizes, and the clock."""

    def curve(name: str, figure: Callable[[float], float], per: float = 1) -> Curve:
        return tuple((x / per, _rounded(figure(seconds))) for x, seconds in sweeps[name])

    def rates(name: str, per: float = 1) -> Curve:
        return curve(name, lambda seconds: 1 / seconds, per)

    def cycles(name: str) -> Curve:
        return curve(name, lambda seconds: seconds * card.clock)

    def first_cycles(*names: str) -> float:
        """Of the first of these sweeps that the device could run."""
        return cycles(next(name for name in names if name in sweeps))[0][1]

    def at(points: Curve, x: float) -> float:
        return _rounded(float(np.interp(x, *np.transpose(points))))

    read, write = rates("stream_read"), rates("stream_write")
    dram_read, dram_write, cached = read[-1][1], write[-1][1], card.l2.bytes / 4
    starts, alu = cycles("group_starts"), first_cycles("alu_latency")
    floats = "float" if "random_add_float" in sweeps else "int"

    def load_latency(name: str) -> float:
        return _rounded(max(first_cycles(name) - _STEPS_IN_A_CHASE * alu, alu))

    return replace(
        card,
        launch=Launch(
            floor=_rounded(sweeps["floor"][0][1]),
            group=min(cost for _, cost in starts),
            warp=_rounded(starts[-1][1] / starts[-1][0]),
            cuda_floor=_rounded(sweeps["cuda_floor"][0][1]) if "cuda_floor" in sweeps else None,
        ),
        dram=Dram(
            read=dram_read,
            write=dram_write,
            copy=rates("stream_copy")[-1][1],
            strided=curve("strided_read", lambda seconds: seconds * dram_read),
            random=curve("random_read", lambda seconds: seconds * dram_read)[-1][1],
            strided_write=curve("strided_write", lambda seconds: seconds * dram_write),
            by_warps=rates("dram_by_warps"),
        ),
        l2=replace(
            card.l2,
            read=at(read, cached),
            write=at(write, cached),
            scattered_read=at(rates("random_read"), cached),
            scattered_write=at(rates("random_write"), cached),
            holds=int(
                max(x for x, rate in read if x <= card.l2.bytes and rate >= _STILL_HELD * at(read, cached))
            ),
            by_working_set=read,
        ),
        l1=replace(card.l1, by_lines=cycles("l1_lines_own_banks"), by_sectors=cycles("l1_sectors")),
        latency=Latency(
            alu=alu,
            shared=first_cycles("shared_latency"),
            l1=load_latency("l1_latency"),
            l2=load_latency("l2_latency"),
            dram=load_latency("dram_latency"),
            barrier=cycles("barrier_latency"),
        ),
        cost=Cost(
            fp32=first_cycles("fp32"),
            int32=first_cycles("two_int32") / 2,
            int_multiply=first_cycles("int_multiply"),
            fp64=first_cycles("fp64") if "fp64" in sweeps else card.cost.fp64,
            special=first_cycles("special"),
            conversion=first_cycles("conversion"),
            shuffle=first_cycles("shuffle", "shared_read"),
            shared=first_cycles("shared_read"),
            barrier=first_cycles("barriers"),
            constant=cycles("constant_read"),
            texture=first_cycles("image_read", "l1_lines"),
        ),
        atomics=Atomics(
            same_int=rates("random_add_int")[0][1],
            same_float=rates(f"random_add_{floats}")[0][1],
            spread_int=rates("spread_add_int")[0][1],
            spread_float=rates(f"spread_add_{floats}")[0][1],
            by_addresses=rates("random_add_int", per=4),
            shared=cycles("shared_add"),
        ),
    )


def _rounded(figure: float) -> float:
    return float(f"{figure:.3g}")
