"""The built-in functions by which work-items act together: atomic operations, sub-groups and work-groups."""

from collections.abc import Callable

from bench.analysis.compilers.mangling import Call

PRELUDE = r"""
#define LANE (ITEM % 32)
#define WARPS ((ITEMS + 31) / 32)
#define WARP_ITEMS (ITEMS - ITEM / 32 * 32 < 32 ? ITEMS - ITEM / 32 * 32 : 32)
#define MEMBERS (~0u >> (32 - WARP_ITEMS))
#define FROM_LANE(value, lane) ({ \
    ulong bits = AS(U, (T)(value)), low = (uint)__nvvm_shfl_sync_idx_i32(MEMBERS, bits, lane, 31); \
    ulong high = BITS < 64 ? 0 : __nvvm_shfl_sync_idx_i32(MEMBERS, bits >> 32, lane, 31); \
    AS(T, (U)(high << 32 | low)); })
#define SCRATCH ({ ulong at; \
    __asm__("{ .shared .align 8 .b8 collective[256]; mov.u64 %0, collective; }" : "=l"(at)); (local T *)at; })
#define COMBINE_add(x, y) ((x) + (y))
#define COMBINE_min(x, y) ((x) < (y) ? (x) : (y))
#define COMBINE_max(x, y) ((x) > (y) ? (x) : (y))
"""
_QUERIES = {
    "get_sub_group_size": "WARP_ITEMS",
    "get_max_sub_group_size": "32",
    "get_num_sub_groups": "WARPS",
    "get_enqueued_num_sub_groups": "WARPS",
    "get_sub_group_id": "ITEM / 32",
    "get_sub_group_local_id": "LANE",
    "get_local_linear_id": "ITEM",
}
_SOURCE_LANES = {"broadcast": "b", "shuffle": "b", "shuffle_xor": "LANE ^ b"}
_SOURCE_LANES |= {"shuffle_up": "LANE - b", "shuffle_down": "LANE + b"}


def _memory(call: Call, opcode: str, operands: str, outputs: str, values: list[str]) -> str:
    """An instruction on the word that `a` points to. Its result, if any, is left in `r`."""
    register = "l" if call.first.bits == 64 else "r"
    space = {"local": ".shared", "global": ".global"}.get(call.first.space, "")
    inputs = "".join(f', "{register}"(AS(U, (T)({value})))' for value in values)
    instruction = f"{opcode.format(space=space)}{call.first.bits} {operands};"
    return f'U r; __asm__ volatile("{instruction}" : {outputs.format(register)} : "l"(a){inputs} : "memory");'


def _update(call: Call, operation: str, values: list[str]) -> str:
    kind = "u" if operation == "add" else "b"
    if operation in ("min", "max"):
        kind = "u" if call.first.scalar.startswith("u") else "s"
    slots = ", ".join(f"%{2 + index}" for index in range(len(values)))
    return _memory(call, f"atom{{space}}.{operation}.{kind}", f"%0, [%1], {slots}", '"={}"(r)', values)


def _fenced(call: Call, statements: str) -> str:
    """OpenCL 2's atomic functions order other accesses too, unless they are told to be relaxed (0)."""
    named = zip("abcdef", call.arguments, strict=False)
    order = next((name for name, kind in named if kind.scalar == "memory_order"), "1")
    return f"if ({order}) __nvvm_membar_gl(); {statements}"


def _atomic(call: Call, name: str) -> str:
    operation, values = {
        "sub": ("add", ["-b"]),
        "inc": ("add", ["1"]),
        "dec": ("add", ["-1"]),
        "xchg": ("exch", ["b"]),
        "exchange": ("exch", ["b"]),
        "cmpxchg": ("cas", ["b", "c"]),
    }.get(name, (name, ["b"]))
    return f"{_update(call, operation, values)} return AS({call.result}, r);"


def _compare_exchange(call: Call) -> str:
    swap = _update(call, "cas", ["*b", "c"])
    return _fenced(call, f"{swap} bool done = r == AS(U, *b); *b = AS(T, r); return done;")


def _load(call: Call) -> str:
    load = _memory(call, "ld.relaxed.gpu{space}.b", "%0, [%1]", '"={}"(r)', [])
    return f"{load} return AS({call.result}, r);"


def _collective(call: Call, scope: str, form: str, operation: str) -> str:
    """A scan within each warp. For a work-group, the warps' totals then pass through local memory."""
    is_float, combine = call.first.scalar in ("half", "float", "double"), f"COMBINE_{operation}"
    limits = ("INFINITY", "-INFINITY") if is_float else ("MOST", "LEAST")
    neutral = {"add": "0", "min": limits[0], "max": limits[1]}[operation]
    text = (
        "for (int gap = 1; gap < 32; gap *= 2) "
        f"{{ T other = FROM_LANE(a, LANE - gap); if (LANE >= gap) a = {combine}(other, a); }} "
    )
    if scope == "work":
        text += (
            "local T *totals = SCRATCH; __syncthreads(); "
            "if (LANE == WARP_ITEMS - 1) totals[ITEM / 32] = a; __syncthreads(); "
        )
    text += {
        "reduce": f"a = {neutral};" if scope == "work" else "a = FROM_LANE(a, WARP_ITEMS - 1);",
        "scan_inclusive": "",
        "scan_exclusive": f"a = FROM_LANE(a, LANE - 1); if (!LANE) a = {neutral};",
    }[form]
    if scope == "work":
        warps = "WARPS" if form == "reduce" else "ITEM / 32"
        text += f"for (int warp = 0; warp < {warps}; warp++) a = {combine}(totals[warp], a);"
    return f"{text} return a;"


def _broadcast(call: Call) -> str:
    named = zip("xyz", "bcd"[: len(call.arguments) - 1], strict=False)
    is_source = " && ".join(f"SREG(tid, {axis}) == {name}" for axis, name in named)
    store = f"local T *slot = SCRATCH; __syncthreads(); if ({is_source}) *slot = a;"
    return f"{store} __syncthreads(); return *slot;"


FAMILIES: dict[str, str | Callable[..., str]] = {
    **{name: f"return {value};" for name, value in _QUERIES.items()},
    **{f"sub_group_{name}": f"return FROM_LANE(a, {lane});" for name, lane in _SOURCE_LANES.items()},
    r"barrier|work_group_barrier|wait_group_events": "__syncthreads();",
    r"sub_group_barrier": "__nvvm_bar_warp_sync(MEMBERS);",
    r"(?:read_|write_)?mem_fence|atomic_work_item_fence": "__nvvm_membar_cta();",
    r"atom(?:ic)?_(add|sub|inc|dec|xchg|cmpxchg|min|max|and|or|xor)": _atomic,
    r"atomic_(?:fetch_)?(add|sub|min|max|and|or|xor|exchange)(?:_explicit)?": (
        lambda call, name: _fenced(call, _atomic(call, name))
    ),
    r"atomic_compare_exchange_(?:strong|weak)(?:_explicit)?": _compare_exchange,
    r"atomic_load(?:_explicit)?": _load,
    r"atomic_store(?:_explicit)?": lambda call: _fenced(call, _update(call, "exch", ["b"])),
    r"atomic_init": "*a = b;",
    r"(sub|work)_group_(reduce|scan_inclusive|scan_exclusive)_(add|min|max)": _collective,
    r"(sub|work)_group_(all|any)": lambda call, scope, name: (
        f"a = !!a; {_collective(call, scope, 'reduce', 'min' if name == 'all' else 'max')}"
    ),
    r"work_group_broadcast": _broadcast,
}
