"""What NVIDIA's assembler makes of each PTX instruction: how many machine instructions, and on which unit."""

from collections import Counter
from collections.abc import Iterator
from functools import cache

from bench.analysis.ptx.flow import Block, Flow, Loop
from bench.analysis.ptx.syntax import BARRIERS, LOADS, STORES, Instruction, Operand

Demand = dict[str, float]
"""Machine instructions: all of them under `instructions`, and those of each slower unit under its name."""

_FREE = ("mov", "cvta")
_POSITIONS = ("%tid", "%ctaid")
_ENTRY_AND_EXIT = 3
_SPECIAL = ("sin", "cos", "ex2", "lg2", "tanh", "rsqrt", "rcp", "sqrt")
_QUARTER_RATE = ("popc", "clz", "brev", "bfind")
_ACROSS_LANES = ("shfl", "redux", "match")
_MULTIPLIES = ("mul", "mad", "mul24", "mad24", "madc", "dp2a", "dp4a")


@cache
def demands(flow: Flow) -> dict[Instruction, Demand]:
    uses = Counter(name for instruction in flow.kernel.instructions for name in instruction.reads)
    found = {instruction: _demand(instruction) for instruction in flow.kernel.instructions}
    for instruction in flow.kernel.instructions:
        if instruction.opcode in ("add", "sub"):
            producers = [flow.definitions[name] for name in instruction.reads if name in flow.definitions]
            # A product or a shift that feeds a sum is one instruction with it, however many sums it feeds.
            for first, *others in producers:
                if not others and _fuses(first, instruction):
                    uses[first.writes[0]] -= 1
                    found[instruction] = _demand(first) if "wide" in first.modifiers else found[instruction]
                    found[first] = found[first] if uses[first.writes[0]] else {}
                    break
    for instruction in _repeated_divisions(flow):
        found[instruction] = _with_known_reciprocal(instruction)
    return found


def _repeated_divisions(flow: Flow) -> Iterator[Instruction]:
    """Those whose divisor's reciprocal is at hand: a number's, an earlier one's, or from before a loop."""
    seen: set[Operand] = set()

    def visit(nodes: list[Block | Loop], varying: set[str] | None) -> Iterator[Instruction]:
        for node in nodes:
            if isinstance(node, Loop):
                yield from visit(node.body, {name for one in node.instructions for name in one.writes})
                continue
            for instruction in node.instructions:
                seen.difference_update(instruction.writes)
                if instruction.opcode in ("div", "rem") and not instruction.types[0].endswith("64"):
                    divisor = instruction.operands[2]
                    hoisted = varying is not None and divisor not in varying
                    if divisor in seen or hoisted or not isinstance(divisor, str):
                        yield instruction
                    seen.add(divisor)

    return visit(flow.order, None)


def _with_known_reciprocal(division: Instruction) -> Demand:
    if "f" not in division.types[0]:
        return {"divisions": 1, "instructions": 9, "integer": 6, "multiplies": 3}
    return {"divisions": 1, "instructions": 7 if "rn" in division.modifiers else 1}


def _fuses(producer: Instruction, total: Instruction) -> bool:
    if producer.opcode == "shl":
        return isinstance(producer.operands[2], int)
    return producer.opcode == "mul" and not {"rn", "hi"} & {*producer.modifiers, *total.modifiers}


def _demand(instruction: Instruction) -> Demand:
    opcode, modifiers, types = instruction.opcode, instruction.modifiers, instruction.types
    kind = types[-1] if types else ""
    floating, wide = "f" in kind, kind.endswith("64")
    if instruction.space == "param" or (
        opcode == "mov" and str(instruction.operands[1]).startswith(_POSITIONS)
    ):
        return {"instructions": 1}
    if opcode in _FREE or (opcode in ("neg", "abs") and floating):
        return {}
    if opcode in ("bra", "ret", "exit"):
        return {"instructions": 1 if instruction.guard else 0 if opcode == "bra" else _ENTRY_AND_EXIT}
    if opcode in BARRIERS:
        return {} if "warp" in modifiers else {"instructions": 1, "barriers": 1}
    if opcode in _ACROSS_LANES:
        return {"instructions": 1, "shuffles": 1}
    if opcode in (*LOADS, *STORES, "cp"):
        return {"instructions": 1}
    if opcode == "cvt":
        return _conversion(types[0], kind)
    if opcode in ("div", "rem") or opcode in _SPECIAL:
        return _expanded(opcode, modifiers, floating=floating, wide=wide)
    if opcode in _QUARTER_RATE:
        return {"instructions": 1 + wide, "conversions": 1 + wide}
    if kind == "f64" and opcode != "selp":
        return {"instructions": 1, "fp64": 1}
    if floating and opcode in ("add", "sub", "mul", "fma", "mad"):
        return {"instructions": 1, "fp32": 1}
    if opcode in _MULTIPLIES:
        count = (7 if "hi" in modifiers else 3) if wide else 1
        return {"instructions": count, "multiplies": count * (2 if {"hi", "wide"} & {*modifiers} else 1)}
    if kind == "pred":
        return {"instructions": 0.5, "integer": 0.5}
    # The assembler moves about half of the integer additions to the multiplier.
    return {"instructions": 1 + wide, "integer": (1 + wide) * (0.5 if opcode in ("add", "sub", "shl") else 1)}


def _conversion(target: str, source: str) -> Demand:
    if "f" not in target + source:
        return {"instructions": 0.5, "integer": 0.5} if target[1:] > source[1:] else {}
    if "f16" in target + source or (target == "f32" and source in ("s32", "u32")):
        return {"instructions": 1, "integer": 1}
    return {"instructions": 1, "conversions": 1, "fp64_conversions": "f64" in (target, source)}


def _expanded(opcode: str, modifiers: tuple[str, ...], *, floating: bool, wide: bool) -> Demand:
    """What the hardware only approximates is refined by Newton's method."""
    division = {"divisions": 1.0} if opcode in ("div", "rem", "rcp") else {"functions": 1.0}
    if not floating:
        size = 4 if wide else 1
        return division | {
            "instructions": 19 * size,
            "integer": 10 * size,
            "multiplies": 6 * size,
            "special": 3,
        }
    if wide and "ftz" not in modifiers:
        return division | {"instructions": 17, "fp64": 8, "special": 1, "branches": 1}
    if "rn" in modifiers:
        return division | {"instructions": 10, "fp32": 5, "special": 1, "branches": 1}
    scaled = 0 if "ftz" in modifiers else 1 if opcode in ("sin", "cos") else 3
    return division | {
        "instructions": 1 + scaled + (opcode == "div") + ("full" in modifiers) * 2,
        "special": 1,
    }


@cache
def neighbours(block: Block) -> dict[Instruction, set[int]]:
    """For each access to shared memory, the distances of those beside it that could join it in a vector."""
    families: dict[object, list[Instruction]] = {}
    epoch: Counter[object] = Counter()
    for instruction in block.instructions:
        is_plain = instruction.opcode in ("ld", "st") and "volatile" not in instruction.modifiers
        if is_plain and instruction.space == "shared" and instruction.address:
            base, other = instruction.address.base, "st" if instruction.opcode == "ld" else "ld"
            key = instruction.opcode, instruction.modifiers, base, epoch[base], epoch[other], epoch["bar"]
            families.setdefault(key, []).append(instruction)
            epoch[instruction.opcode] += 1
        epoch.update(("bar",) if instruction.opcode in BARRIERS else instruction.writes)
    return {
        one: {other.address.offset - one.address.offset for other in family if other.address}
        for family in families.values()
        for one in family
        if one.address
    }
