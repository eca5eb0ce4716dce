"""What the forecast knows of a GPU: a small data file, built in or made by `kernelwatch profile`.

Times are in seconds and bandwidths in bytes a second, for the whole card. Latencies and costs are in cycles
of one multiprocessor: a cost is how long one warp's instruction keeps the unit that serves it busy.
"""

from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from bench.errors import InputError, suggestion

DEFAULT_GPU = "h100"
_FOLDER = Path(__file__).parent / "profiles"
_MOST_BYTES = 2**20

Count = Annotated[int, Meta(gt=0, le=2**40)]
Amount = Annotated[float, Meta(gt=0, le=1e18)]
Curve = Annotated[tuple[tuple[Amount, Amount], ...], Meta(min_length=1)]
"""Points (x, y) by rising x, to be interpolated."""


class _Section(Struct, frozen=True, kw_only=True):
    pass


class Limits(_Section, frozen=True, kw_only=True):
    """What one multiprocessor has room for."""

    warps: Count
    groups: Count
    registers: Count
    """Of 32 bits each."""
    register_unit: Count
    """A warp's registers are allocated in multiples of this many."""
    thread_registers: Count
    shared_bytes: Count
    shared_unit: Count
    shared_reserve: Annotated[int, Meta(ge=0)]
    """Bytes that each group takes beyond its own."""
    group_size: Count


class Launch(_Section, frozen=True, kw_only=True):
    floor: Amount
    """An empty kernel's time between its device events."""
    group: Amount
    """Cycles between the starts of two small groups on one multiprocessor."""
    warp: Amount
    """Cycles between the starts of two warps of large groups."""
    cuda_floor: Amount | None = None
    """`floor` is OpenCL's. This is the same for CUDA, where it was measured."""


class Dram(_Section, frozen=True, kw_only=True):
    read: Amount
    write: Amount
    copy: Amount
    """Counting the bytes read and the bytes written."""
    strided: Curve
    """Bytes between the words read, to the bytes at the `read` bandwidth that each word costs."""
    random: Amount
    """The same cost for a word at a random place."""
    strided_write: Curve
    """Bytes between the words written, to the bytes at the `write` bandwidth that each word costs."""
    by_warps: Curve
    """Warps on a multiprocessor, each with one 4-byte load a lane in flight, to the bandwidth reached."""


class L2(_Section, frozen=True, kw_only=True):
    bytes: Count
    read: Amount
    write: Amount
    scattered_read: Amount
    scattered_write: Amount
    """Sectors a second, where each lane has a line of its own and uses one word of it."""
    holds: Count
    """The largest working set that is still there when the next launch reads it."""
    by_working_set: Curve
    """Bytes read again and again, to the bandwidth reached."""


class L1(_Section, frozen=True, kw_only=True):
    bytes: Count
    """Including what shared memory takes of it, where the two are one store."""
    by_lines: Curve
    """Lines in a request that hits, to its cost."""
    by_sectors: Curve
    """Neighbouring sectors in a request that hits, to its cost."""


class Latency(_Section, frozen=True, kw_only=True):
    alu: Amount
    shared: Amount
    l1: Amount
    l2: Amount
    dram: Amount
    barrier: Curve
    """Warps in a group that is alone on its multiprocessor, to the cycles between its barriers."""


class Cost(_Section, frozen=True, kw_only=True):
    fp32: Amount
    int32: Amount
    int_multiply: Amount
    fp64: Amount
    special: Amount
    conversion: Amount
    shuffle: Amount
    shared: Amount
    """One wavefront: an access without a bank conflict."""
    barrier: Amount
    constant: Curve
    """Different addresses in a load from constant memory, to its cost."""
    texture: Amount


class Atomics(_Section, frozen=True, kw_only=True):
    same_int: Amount
    same_float: Amount
    """Operations a second on one address of global memory."""
    spread_int: Amount
    spread_float: Amount
    """Operations a second where neighbouring lanes have neighbouring addresses."""
    by_addresses: Curve
    """Words of global memory among which lanes choose at random, to integer operations a second."""
    shared: Curve
    """Lanes that add to the same word of shared memory, to the cost of the instruction."""


class Profile(_Section, frozen=True, kw_only=True):
    format: Literal[1] = 1
    name: str
    device: str
    validated: bool
    """Whether forecasts from this profile were held against timings on the real card."""
    source: str
    """Where the figures come from."""
    architecture: Annotated[str, Meta(pattern=r"^[a-z0-9_]{1,40}\Z")]
    warp_size: Literal[8, 16, 32, 64]
    multiprocessors: Count
    schedulers: Count
    """Of one multiprocessor, each issuing one instruction a cycle."""
    clock: Amount
    sector_bytes: Count
    line_bytes: Count
    banks: Count
    limits: Limits
    launch: Launch
    dram: Dram
    l2: L2
    l1: L1
    latency: Latency
    cost: Cost
    atomics: Atomics

    def __post_init__(self) -> None:
        sizes = self.sector_bytes, self.line_bytes, self.banks
        if any(size.bit_count() > 1 or not 4 <= size <= 1024 for size in sizes) or sizes[0] > sizes[1]:
            raise ValueError("sector_bytes ≤ line_bytes and banks must be powers of two from 4 to 1024")


def builtin_profiles() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.json"))


def load_profile(spec: str) -> Profile:
    """`spec` is a built-in profile's name, in any case, or a file."""
    names = builtin_profiles()
    path = _FOLDER / f"{spec.lower()}.json" if spec.lower() in names else Path(spec)
    try:
        if not path.is_file():
            raise InputError(f"{spec}: no such GPU profile or file; {suggestion(spec.lower(), names)}")
        if path.stat().st_size > _MOST_BYTES:
            raise InputError(f"{spec}: not a GPU profile: it is larger than 1 MiB")
        return msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=Profile)
    except OSError as error:
        raise InputError(f"{spec}: {error.strerror}") from None
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{spec}: not a GPU profile: {error}") from None


def json_text(content: object) -> str:
    """A profile or its sweeps, with each curve on one line."""

    def lines(value: object, indent: str) -> str:
        if not isinstance(value, dict):
            return msgspec.json.format(msgspec.json.encode(value), indent=0).decode()
        inner = indent + "  "
        members = ",\n".join(f'{inner}"{key}": {lines(item, inner)}' for key, item in value.items())
        return f"{{\n{members}\n{indent}}}"

    return lines(msgspec.to_builtins(content), "") + "\n"
