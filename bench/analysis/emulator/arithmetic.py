"""Instructions that compute a value from values, as NVIDIA's PTX ISA manual defines them."""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from bench.analysis.emulator.batch import Batch, Step, Values
from bench.analysis.emulator.floats import NARROW, convert, fused, narrow, rectified, saturated
from bench.analysis.emulator.operands import PREDICATE, reader, unsigned, writer
from bench.analysis.ptx.flow import Flow
from bench.analysis.ptx.syntax import TYPES, Instruction, parts

Function = Callable[..., Any]

_UNKNOWN_MODES = {"f4e", "b4e", "rc8", "ecl", "ecr", "rc16", "pack", "xorsign"}
_CARRY = "carry flag"
_WORD = np.dtype(np.uint32)
_LOGIC: dict[str, Function] = {"and": operator.and_, "or": operator.or_, "xor": operator.xor}
_COMPARISONS: dict[str, Function] = {
    "eq": operator.eq,
    "ne": lambda a, b: (a < b) | (a > b) if a.dtype.kind == "f" else a != b,
    **dict.fromkeys(("lt", "lo"), operator.lt),
    **dict.fromkeys(("le", "ls"), operator.le),
    **dict.fromkeys(("gt", "hi"), operator.gt),
    **dict.fromkeys(("ge", "hs"), operator.ge),
    "equ": lambda a, b: ~((a < b) | (a > b)),
    "neu": operator.ne,
    "ltu": lambda a, b: ~(a >= b),
    "leu": lambda a, b: ~(a > b),
    "gtu": lambda a, b: ~(a <= b),
    "geu": lambda a, b: ~(a < b),
    "num": lambda a, b: (a == a) & (b == b),
    "nan": lambda a, b: (a != a) | (b != b),
}
_NAN_WINS: dict[str, Function] = {"min": np.minimum, "max": np.maximum}
_TESTS: dict[str, Function] = {
    "finite": np.isfinite,
    "infinite": np.isinf,
    "notanumber": np.isnan,
    "number": lambda a: a == a,
}


def _bits(values: Values) -> int:
    return values.itemsize * 8


def _amount(shift: Values, like: Values) -> Values:
    return np.minimum(shift, 64).astype(like.dtype)


def _widened(values: Values) -> Values:
    return values.astype(f"{values.dtype.kind}{2 * values.itemsize}")


def _high(a: Values, b: Values) -> Values:
    if a.itemsize == 8:
        return (a.astype(object) * b.astype(object) >> 64).astype(a.dtype)
    return (_widened(a) * _widened(b) >> _bits(a)).astype(a.dtype)


def _bit_length(a: Values) -> Values:
    smeared = reduce(lambda value, shift: value | value >> shift, (1, 2, 4, 8, 16, 32), a)
    return np.bitwise_count(smeared).astype(_WORD)


def _reversed(a: Values) -> Values:
    bits = np.unpackbits(a.byteswap().view(np.uint8), bitorder="little")
    return np.packbits(bits, bitorder="big").view(a.dtype)


def _field(a: Values, start: Values, length: Values) -> Values:
    length = np.minimum(length & 255, _bits(a) - np.minimum(start & 255, _bits(a)))
    top = a << _amount(_bits(a) - length - start, a)
    return np.where(length, top >> _amount(_bits(a) - length, a), 0)


def _insert(a: Values, b: Values, start: Values, length: Values) -> Values:
    mask = ((1 << _amount(length, a)) - 1) << _amount(start, a)
    return b & ~mask | a << _amount(start, a) & mask


def _permute(a: Values, b: Values, selectors: Values) -> Values:
    both = _widened(b) << 32 | a

    def byte(place: int) -> Values:
        selector = selectors >> 4 * place
        chosen = both >> 8 * (selector & 7) & 255
        return np.where(selector & 8, (chosen >> 7) * 255, chosen) << 8 * place

    return reduce(operator.or_, map(byte, range(4))).astype(_WORD)


def _look_up(a: Values, b: Values, c: Values, table: Values) -> Values:
    rows = [row for row in range(8) if int(table[0]) >> row & 1]
    terms = ((a if row & 4 else ~a) & (b if row & 2 else ~b) & (c if row & 1 else ~c) for row in rows)
    return reduce(operator.or_, terms, a & 0)


def _nth_bit(mask: int, base: int, offset: int) -> int:
    """Counting the set bits from `base`, upwards or, for a negative offset, downwards."""
    mask, base, offset = int(mask), int(base), (int(offset) + 2**31) % 2**32 - 2**31
    places = range(base, 32) if offset > 0 else range(base, -1 if offset else base - 1, -1)
    found = [place for place in places if mask >> place & 1][max(abs(offset) - 1, 0) :]
    return found[0] if found else 2**32 - 1


def _funnel(modifiers: tuple[str, ...]) -> Function:
    def shift(low: Values, high: Values, amount: Values) -> Values:
        amount = amount & 31 if "wrap" in modifiers else np.minimum(amount, 32)
        return ((_widened(high) << 32 | low) >> (32 - amount if "l" in modifiers else amount)).astype(_WORD)

    return shift


def _dot(instruction: Instruction) -> Function:
    """`dp4a`, or `dp2a`, which takes halves of a and two of the bytes of b."""
    count, first = int(instruction.opcode[2]), 2 * ("hi" in instruction.modifiers)

    def dot(a: Values, b: Values, c: Values) -> Values:
        left, right = (
            np.ascontiguousarray(word).view(TYPES[f"{kind[0]}{32 // n}"]).reshape(-1, n).astype(np.int32)
            for word, kind, n in zip((a, b), instruction.types, (count, 4), strict=True)
        )
        return c + (left * right[:, first : first + count]).sum(axis=1).astype(c.dtype)

    return dot


_PLAIN: dict[str, Function] = {
    **_LOGIC,
    "mov": lambda a: a,
    "cvta": lambda a: a,
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "neg": operator.neg,
    "not": operator.invert,
    "cnot": lambda a: (a == 0).astype(a.dtype),
    "abs": np.abs,
    "min": np.fmin,
    "max": np.fmax,
    "div": lambda a, b: a / b if a.dtype.kind == "f" else (a - np.fmod(a, b)) // b,
    "rem": np.fmod,
    "sad": lambda a, b, c: c + np.maximum(a, b) - np.minimum(a, b),
    "copysign": lambda a, b: np.copysign(b, a),
    "rcp": np.reciprocal,
    "sqrt": np.sqrt,
    "rsqrt": lambda a: 1 / np.sqrt(a),
    "sin": np.sin,
    "cos": np.cos,
    "tanh": np.tanh,
    "lg2": np.log2,
    "ex2": np.exp2,
    "popc": lambda a: np.bitwise_count(a).astype(_WORD),
    "clz": lambda a: _bits(a) - _bit_length(a),
    "brev": _reversed,
    "bmsk": lambda start, length: ((1 << _amount(length, start)) - 1) << _amount(start, start),
    "fns": np.vectorize(_nth_bit, otypes=[_WORD]),
    "prmt": _permute,
    "lop3": _look_up,
}
_WITH_COUNTS: dict[str, tuple[Function, int]] = {
    "shl": (lambda a, b: a << _amount(b, a), 1),
    "shr": (lambda a, b: a >> _amount(b, a), 1),
    "bfe": (_field, 1),
    "bfi": (_insert, 2),
}
"""These take so many operands of their own type, and then counts of bits."""


def _product(modifiers: tuple[str, ...]) -> Function:
    if "wide" in modifiers:
        return lambda a, b: _widened(a) * _widened(b)
    return _high if "hi" in modifiers else operator.mul


def _comparison(modifiers: tuple[str, ...]) -> Function:
    compare = _COMPARISONS[modifiers[0]]
    if logic := _LOGIC.get(modifiers[1]):
        return lambda a, b, other: logic(compare(a, b), other)
    return compare


def _meaning(instruction: Instruction) -> tuple[Function, list[np.dtype[Any]]] | None:
    """The function, and the types of its operands."""
    opcode, modifiers, types = instruction.opcode, instruction.modifiers, instruction.types
    # Some types are unknown here, such as floats of 8 bits, and they must not be taken for their neighbours.
    if not types or (opcode == "cvt" and len(types) != 2) or not _UNKNOWN_MODES.isdisjoint(modifiers):
        return None
    kind = TYPES[types[-1]]
    same = [kind] * 4
    match opcode:
        case "cvt":
            return convert(instruction), same
        case "fma" | "mad" if kind.kind == "f" or types[0] in NARROW:
            return fused(modifiers), same
        case "mul" | "mul24" if kind.kind != "f" and types[0] not in NARROW:
            return _product(modifiers), same
        case "mad" | "mad24":
            product = _product(modifiers)
            added = np.dtype(f"{kind.kind}{kind.itemsize * (2 if 'wide' in modifiers else 1)}")
            return (lambda a, b, c: product(a, b) + c), [kind, kind, added]
        case "setp":
            return _comparison(modifiers), [kind, kind, PREDICATE]
        case "set" if types[0] in NARROW:
            test = _comparison(modifiers)
            return (lambda *values: test(*values).astype(np.float32)), same
        case "set" if types[-1] in NARROW:
            return None
        case "set":
            test, result = _comparison(modifiers), TYPES[types[0]]
            true = np.array(1 if result.kind == "f" else -1).astype(result)
            return (lambda *values: test(*values) * true), [kind, kind, PREDICATE]
        case "selp":
            return (lambda a, b, which: np.where(which, a, b)), [kind, kind, PREDICATE]
        case "slct":
            return (lambda a, b, c: np.where(c >= 0, a, b)), [TYPES[types[0]], TYPES[types[0]], kind]
        case "testp" if modifiers[0] in _TESTS:
            return _TESTS[modifiers[0]], same
        case "bfind" if "shiftamt" in modifiers:
            return (lambda a: np.where(a, _bits(a) - _bit_length(a), 2**32 - 1)), same
        case "bfind":
            return (lambda a: _bit_length(np.where(a < 0, ~a, a)) - 1), same
        case "shf":
            return _funnel(modifiers), same
        case "dp4a" | "dp2a":
            return _dot(instruction), same
        case "min" | "max":
            pick = _NAN_WINS[opcode] if "NaN" in modifiers else _PLAIN[opcode]
            return (lambda *values: reduce(pick, values)), same
        case _ if opcode in _WITH_COUNTS:
            function, own = _WITH_COUNTS[opcode]
            return function, [*same[:own], _WORD, _WORD]
    return (_PLAIN[opcode], same) if opcode in _PLAIN else None


def _repack(instruction: Instruction, flow: Flow) -> Step:
    """A move between one register and a vector of narrower ones."""
    targets, sources = map(parts, instruction.operands)
    size = TYPES[instruction.types[0]].itemsize
    reads = [reader(source, unsigned(size // len(sources))) for source in sources]
    writes = [writer(target, flow) for target in targets]

    def step(batch: Batch) -> None:
        joined = np.stack(np.broadcast_arrays(*(read(batch) for read in reads)), axis=1)
        for write, values in zip(writes, joined.view(unsigned(size // len(targets))).T, strict=True):
            write(batch, values)

    return step


def _with_carry(instruction: Instruction, flow: Flow) -> Step:
    """A part of a sum or a difference of many words."""
    target, *sources = instruction.operands
    opcode, kind = instruction.opcode, TYPES[instruction.types[0]]
    reads, product = [reader(source, kind) for source in sources], _product(instruction.modifiers)
    write, bits = writer(target, flow), unsigned(kind.itemsize)

    def step(batch: Batch) -> None:
        values = [read(batch) for read in reads]
        a, b = (one.view(bits) for one in ((product(*values[:2]), values[2]) if values[2:] else values))
        carry = batch.registers[_CARRY] & opcode.endswith("c") if _CARRY in batch.registers else False
        result = a - b - carry if opcode.startswith("sub") else a + b + carry
        low, high = (a, b) if opcode.startswith("sub") else (result, a)
        if "cc" in instruction.modifiers:
            batch.registers[_CARRY] = (low < high) | (low == high) & carry
        write(batch, result)

    return step


def _compare_pairs(instruction: Instruction, flow: Flow) -> Step:
    """A `setp` with a result for each half, or a `set` that fills each half with its own."""
    targets, left, right = instruction.operands[:3]
    compare = narrow(_COMPARISONS[instruction.modifiers[0]], instruction.types[-1].removesuffix("x2"))
    writes, reads = (
        [writer(one, flow) for one in parts(targets)],
        [reader(one, _WORD) for one in (left, right)],
    )

    def step(batch: Batch) -> None:
        low, high = (compare(*(read(batch) >> shift for read in reads)) for shift in (0, 16))
        results = [(low * 0xFFFF | high * 0xFFFF0000).astype(_WORD)] if instruction.types[1:] else [low, high]
        for write, values in zip(writes, results, strict=False):
            write(batch, values)

    return step


def arithmetic(instruction: Instruction, flow: Flow) -> Step | None:
    if "cc" in instruction.modifiers or instruction.opcode in ("addc", "subc", "madc"):
        return _with_carry(instruction, flow)
    gives_bits = instruction.opcode == "setp" or (instruction.opcode == "set" and "u32" in instruction.types)
    if gives_bits and instruction.types[-1].endswith("x2"):
        return _compare_pairs(instruction, flow)
    if (
        instruction.opcode == "mov"
        and instruction.types
        and any(isinstance(operand, tuple) for operand in instruction.operands)
    ):
        return _repack(instruction, flow)
    if not (meaning := _meaning(instruction)):
        return None
    (function, kinds), (target, *sources) = meaning, instruction.operands
    if "relu" in instruction.modifiers and instruction.opcode != "cvt":
        function = rectified(function)
    if instruction.opcode not in ("cvt", "mov", "selp") and instruction.types[-1] in NARROW:
        function = narrow(function, instruction.types[-1])
    if "sat" in instruction.modifiers and kinds[0].kind == "f" and instruction.opcode != "cvt":
        function = saturated(function)
    reads = [reader(source, kind) for source, kind in zip(sources, kinds, strict=False)]
    if isinstance(target, tuple):
        if instruction.types[-1] in NARROW or len(reads) > 2:
            return None
        holds, fails = (writer(name, flow) for name in target)

        def both(batch: Batch) -> None:
            holds(batch, outcome := function(*[read(batch) for read in reads]))
            fails(batch, ~outcome)

        return both
    write = writer(target, flow)
    if len(reads) == 2:
        first, second = reads
        return lambda batch: write(batch, function(first(batch), second(batch)))
    return lambda batch: write(batch, function(*[read(batch) for read in reads]))
