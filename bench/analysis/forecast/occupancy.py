"""How many work-groups a multiprocessor has room for."""

from dataclasses import dataclass

from bench.analysis.compilers.assembler import Usage
from bench.analysis.emulator.batch import Launch
from bench.analysis.profile import Profile
from bench.model import Resources
from bench.suite.datatypes import round_up


@dataclass(frozen=True)
class Occupancy:
    groups: int
    """0 where the card would refuse the launch."""
    limit: str
    """What leaves no room for more: `warps`, `groups`, `registers` or `shared memory`."""
    resources: Resources
    l1_bytes: int
    """What their shared memory leaves of the first-level cache."""


def occupancy(launch: Launch, usage: Usage, profile: Profile) -> Occupancy:
    limits = profile.limits
    pointed = sum(argument for argument in launch.arguments if isinstance(argument, int))
    shared = usage.shared_bytes + launch.dynamic_shared + pointed
    allotted = round_up(shared + limits.shared_reserve, limits.shared_unit)
    of_warp = round_up(max(usage.registers, 1) * profile.warp_size, limits.register_unit)
    room = {
        "warps": limits.warps // launch.warps,
        "groups": limits.groups,
        # Each scheduler has its own part of the registers.
        "registers": limits.registers // profile.schedulers // of_warp * profile.schedulers // launch.warps,
        "shared memory": limits.shared_bytes // max(allotted, 1),
    }
    limit = min(room, key=room.__getitem__)
    resources = Resources(
        registers=usage.registers,
        spill_bytes=usage.spill_stores,
        stack_bytes=usage.stack_bytes,
        shared_bytes=shared,
        occupancy=round(room[limit] * launch.warps / limits.warps, 4),
    )
    one_store = profile.l1.bytes > limits.shared_bytes
    return Occupancy(room[limit], limit, resources, profile.l1.bytes - one_store * room[limit] * allotted)
