"""OpenCL's built-in functions for PTX, written out for just the overloads that a program calls.

libclc has no images for this target, and its `exp` does not compile. The mathematics here is NVIDIA's
libdevice, which their own driver uses, so a call costs the instructions that it costs on the card.
"""

import re
from collections.abc import Callable, Mapping

from bench.analysis.compilers import teamwork
from bench.analysis.compilers.mangling import Call, CType, demangle
from bench.analysis.ptx.syntax import CannotEmulate

_INTEGERS = {8: "char", 16: "short", 32: "int", 64: "long"}
_FLOATS = ("half", "float", "double")

_LIBDEVICE = """
    acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh cospi erf erfc exp exp10 exp2 expm1
    fabs fdim floor fma fmax fmin fmod hypot ilogb ldexp lgamma log log10 log1p log2 logb nextafter pow powi
    remainder rint round rsqrt sin sinh sinpi sqrt tan tanh tgamma trunc
"""
_FAST = "cos exp exp10 log log10 log2 pow sin tan fdivide"

# Expressions on one element of the arguments a, b and c. T is a's type, U the unsigned integer of its size,
# and NV(f) libdevice's f for T.
_ANY_NUMBER = {
    "bitselect": "AS(T, (U)((AS(U, a) & ~AS(U, c)) | (AS(U, b) & AS(U, c))))",
    "select": "(LANES > 1 ? (c >> (BITS - 1)) : c) ? b : a",
}
_FLOAT = {
    **{name: f"NV({name})(ARGUMENTS)" for name in _LIBDEVICE.split()},
    **{f"{kind}_{name}": f"__nv_fast_{name}f(a)" for kind in ("native", "half") for name in _FAST.split()},
    **{
        f"{kind}_{name}": expression
        for kind in ("native", "half")
        for name, expression in {
            "divide": "__nv_fast_fdividef(a, b)",
            "exp2": "__nvvm_ex2_approx_f(a)",
            "powr": "__nv_fast_powf(a, b)",
            "recip": "__nv_fast_fdividef(1, a)",
            "rsqrt": "__nvvm_rsqrt_approx_f(a)",
            "sqrt": "__nvvm_sqrt_approx_f(a)",
        }.items()
    },
    **{f"{name}pi": f"NV({name})(ARGUMENTS) * (T)M_1_PI" for name in ("acos", "asin", "atan", "atan2")},
    "clamp": "NV(fmin)(NV(fmax)(a, b), c)",
    "degrees": "a * (T)(180 / M_PI)",
    "fract": "(*b = NV(floor)(a), a - *b)",
    "frexp": "(*b = a != 0 ? NV(ilogb)(a) + 1 : 0, NV(ldexp)(a, -*b))",
    "mad": "a * b + c",
    "max": "NV(fmax)(a, b)",
    "maxmag": "NV(fabs)(a) > NV(fabs)(b) ? a : b",
    "min": "NV(fmin)(a, b)",
    "minmag": "NV(fabs)(a) < NV(fabs)(b) ? a : b",
    "mix": "a + (b - a) * c",
    "lgamma_r": "(*b = a < 0 && (long)NV(floor)(a) & 1 ? -1 : 1, NV(lgamma)(a))",
    "modf": "(*b = NV(trunc)(a), a - *b)",
    "pown": "NV(powi)(a, b)",
    "powr": "NV(pow)(a, b)",
    "radians": "a * (T)(M_PI / 180)",
    "remquo": "({ T r = NV(remainder)(a, b); *c = (long)NV(rint)((a - r) / b) % 128; r; })",
    "rootn": "NV(copysign)(NV(pow)(NV(fabs)(a), (T)1 / b), a)",
    "sign": "a > 0 ? 1 : a < 0 ? -1 : 0",
    "sincos": "(*b = NV(cos)(a), NV(sin)(a))",
    "smoothstep": "({ T t = NV(fmin)(NV(fmax)((c - a) / (b - a), 0), 1); t * t * (3 - 2 * t); })",
    "tanpi": "NV(sinpi)(a) / NV(cospi)(a)",
    "step": "b < a ? 0 : 1",
    **{
        name: f"({test}) ? (LANES > 1 ? -1 : 1) : 0"
        for name, test in {
            "isequal": "a == b",
            "isnotequal": "a != b",
            "isgreater": "a > b",
            "isgreaterequal": "a >= b",
            "isless": "a < b",
            "islessequal": "a <= b",
            "islessgreater": "a < b || a > b",
            "isordered": "a == a && b == b",
            "isunordered": "a != a || b != b",
            **{name: f"__builtin_{name}(a)" for name in ("isfinite", "isinf", "isnan", "isnormal")},
            "signbit": "AS(U, a) >> (BITS - 1)",
        }.items()
    },
}
_INTEGER = {
    "abs": "a < 0 ? -a : a",
    "abs_diff": "a > b ? a - b : b - a",
    "add_sat": "b > 0 && a > MOST - b ? MOST : b < 0 && a < LEAST - b ? LEAST : a + b",
    "clamp": "({ T t = a > b ? a : b; t < c ? t : c; })",
    "clz": "!a ? BITS : BITS == 64 ? __builtin_clzl(a) : __builtin_clz((U)a) - (32 - BITS)",
    "ctz": "!a ? BITS : __builtin_ctzl(a)",
    "hadd": "(a >> 1) + (b >> 1) + (a & b & 1)",
    "mad24": "a * b + c",
    "mad_hi": "HIGH(a, b) + c",
    "mad_sat": "({ WIDE t = (WIDE)a * b + c; t > MOST ? MOST : t < LEAST ? LEAST : t; })",
    "nan": "NAN",
    "max": "a > b ? a : b",
    "min": "a < b ? a : b",
    "mul24": "a * b",
    "mul_hi": "HIGH(a, b)",
    "popcount": "BITS == 64 ? __builtin_popcountl(a) : __builtin_popcount((U)a)",
    "rhadd": "(a >> 1) + (b >> 1) + ((a | b) & 1)",
    "rotate": "(U)a << (b & (BITS - 1)) | (U)a >> (-b & (BITS - 1))",
    "sub_sat": "b > 0 && a < LEAST + b ? LEAST : b < 0 && a > MOST + b ? MOST : a - b",
    "upsample": "(ulong)a << BITS | b",
}
_WORK_ITEM = {
    "get_local_id": ("SREG(tid, $)", 0),
    "get_group_id": ("SREG(ctaid, $)", 0),
    "get_local_size": ("SREG(ntid, $)", 1),
    "get_enqueued_local_size": ("SREG(ntid, $)", 1),
    "get_num_groups": ("SREG(nctaid, $)", 1),
    "get_global_size": ("SREG(nctaid, $) * SREG(ntid, $)", 1),
    "get_global_offset": ("OFFSET_$", 0),
    "get_global_id": ("SREG(ctaid, $) * SREG(ntid, $) + SREG(tid, $) + OFFSET_$", 0),
}
_ROUNDING = {"rte": "NV(rint)", "rtp": "NV(ceil)", "rtn": "NV(floor)"}

_PRELUDE = r"""
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define AS(type, value) __builtin_astype(value, type)
#define SREG(name, axis) __nvvm_read_ptx_sreg_##name##_##axis()
#define ENVREG(n) ({ int envreg##n(void) __asm__("llvm.nvvm.read.ptx.sreg.envreg" #n); envreg##n(); })
#define OFFSET_x ENVREG(3)
#define OFFSET_y ENVREG(4)
#define OFFSET_z ENVREG(5)
#define POSITION(axis) (SREG(ctaid, axis) * SREG(ntid, axis) + SREG(tid, axis))
#define EXTENT(axis) ((ulong)SREG(nctaid, axis) * SREG(ntid, axis))
#define SIGNED ((T)-1 < 0)
#define HIGH(a, b) (BITS < 64 ? (long)a * b >> BITS % 64 : SIGNED ? __nv_mul64hi(a, b) : __nv_umul64hi(a, b))
#define MOST ((T)((U)-1 >> SIGNED))
#define LEAST ((T)~MOST)
#define ITEM (SREG(tid, x) + SREG(ntid, x) * (SREG(tid, y) + SREG(ntid, y) * SREG(tid, z)))
#define ITEMS (SREG(ntid, x) * SREG(ntid, y) * SREG(ntid, z))
long __nv_mul64hi(long, long);
ulong __nv_umul64hi(ulong, ulong);
constant void *__translate_sampler_initializer(int bits) { return (constant void *)(long)bits; }
"""


def library(declarations: Mapping[str, CType], *, fast: bool = False) -> str:
    """OpenCL C that defines each symbol. `declarations` gives the type that each returns.

    With `fast`, some functions of floats are approximated, as NVIDIA's are under -cl-fast-relaxed-math.
    """
    parts = [_PRELUDE, teamwork.PRELUDE, *_prototypes()]
    parts += [f"#define __nv_{name}f __nv_fast_{name}f" for name in _FAST.split() if fast]
    for number, (symbol, result) in enumerate(declarations.items()):
        try:
            call = Call(*demangle(symbol), result)
        except ValueError:
            raise CannotEmulate(f"the program calls {symbol}, which it does not define") from None
        macros = _macros(call)
        head = f"{result} builtin{number}({_parameters(call.arguments)})"
        parts += [f"#define {name} {value}" for name, value in macros.items()]
        parts += [f'{head} __asm__("{symbol}");', f"{head} {{ {_body(call)} }}"]
        parts += [f"#undef {name.partition('(')[0]}" for name in macros]
    return "\n".join(parts)


def _prototypes() -> list[str]:
    several = {"atan2", "copysign", "fdim", "fmax", "fmin", "fmod", "hypot", "nextafter", "pow", "remainder"}
    forms = dict.fromkeys((*several, "fast_pow", "fast_fdivide"), "T, T")
    forms |= {"fma": "T, T, T", "ldexp": "T, int", "powi": "T, int"}
    return [
        f"{'int' if name == 'ilogb' else 'T'} __nv_{name}{suffix}({forms.get(name, 'T')});".replace("T", kind)
        for kind, suffix in (("float", "f"), ("double", ""))
        for name in (*_LIBDEVICE.split(), *(f"fast_{name}" for name in _FAST.split()))
    ]


def _macros(call: Call) -> dict[str, object]:
    scalar = call.first.scalar
    bits = call.first.bits
    return {
        "T": scalar,
        "U": f"u{_INTEGERS[bits]}",
        "WIDE": f"{'unsigned ' * scalar.startswith('u')}{'__int128' if bits == 64 else 'long'}",
        "BITS": bits,
        "LANES": max(one.lanes for one in (*call.arguments, call.result)),
        "ARGUMENTS": ", ".join("abc"[: len(call.arguments)]),
        "NV(name)": "__nv_##name" if scalar == "double" else "__nv_##name##f",
    }


def _parameters(arguments: list[CType]) -> str:
    return ", ".join(f"{kind} {name}" for kind, name in zip(arguments, "abcdef", strict=False)) or "void"


def _element(name: str, kind: CType, lane: int) -> str:
    if kind.lanes == 1:
        return name
    return f"({kind.element}){name} + {lane}" if kind.pointer else f"{name}.s{lane:x}"


def _vector(kind: CType, element: Callable[[int], str]) -> str:
    return f"({kind})({', '.join(f'({kind.scalar})({element(lane)})' for lane in range(kind.lanes))})"


def _each_element(call: Call, expression: str) -> str:
    def element(lane: int) -> str:
        named = list(zip("abc", call.arguments, strict=False))
        copies = "".join(f"{kind.element} {name}_ = {_element(name, kind, lane)}; " for name, kind in named)
        shadows = "".join(f"{kind.element} {name} = {name}_; " for name, kind in named)
        return f"({{ {copies}{shadows}{expression}; }})"

    return f"return {_vector(call.result, element)};"


def _body(call: Call) -> str:
    table = _ANY_NUMBER | (_FLOAT if call.first.scalar in _FLOATS else _INTEGER)
    if call.name in table:
        return _each_element(call, table[call.name])
    if call.name in _WORK_ITEM:
        expression, beyond = _WORK_ITEM[call.name]
        axes = "".join(f"a == {n} ? {expression.replace('$', axis)} : " for n, axis in enumerate("xyz"))
        return f"return (uint)({axes}{beyond});"
    for pattern, write in _FAMILIES.items():
        if match := re.fullmatch(pattern, call.name):
            return write if isinstance(write, str) else write(call, *match.groups())
    raise CannotEmulate(f"the built-in function {call.name}() is not emulated")


def _convert(call: Call, target: str, saturate: str | None, rounding: str | None) -> str:
    from_float = call.first.scalar in _FLOATS
    value = f"{_ROUNDING.get(rounding or '', '')}(a)" if from_float and target not in _FLOATS else "a"
    if saturate:
        bits, signed = CType(target).bits, not target.startswith("u")
        most, least = f"{2 ** (bits - signed) - 1}ul", f"(-{2 ** (bits - 1) - 1}l - 1)" if signed else "0"
        above = f"a >= {most}" if from_float else f"a > 0 && (ulong)a > {most}"
        ends = f"{above} ? ({target}){most} : a < 0 && a <= {least} ? ({target}){least}"
        return _each_element(call, f"a != a ? 0 : {ends} : ({target}){value}")
    return _each_element(call, f"({target}){value}")


def _geometry(call: Call, name: str) -> str:
    def dot(left: str, right: str) -> str:
        lanes = range(call.first.lanes)
        return " + ".join(
            f"{_element(left, call.first, n)} * {_element(right, call.first, n)}" for n in lanes
        )

    return {
        "dot": f"return {dot('a', 'b')};",
        "length": f"return NV(sqrt)({dot('a', 'a')});",
        "distance": f"a -= b; return NV(sqrt)({dot('a', 'a')});",
        "normalize": f"T s = {dot('a', 'a')}; return s != 0 ? a * NV(rsqrt)(s) : a;",
    }[name]


def _any_or_all(call: Call, name: str) -> str:
    elements = [_element("a", call.first, lane) for lane in range(call.first.lanes)]
    return f"return ({(' | ' if name == 'any' else ' & ').join(elements)}) < 0;"


def _shuffle(call: Call, second: str | None) -> str:
    lanes = call.first.lanes

    def pick(lane: int) -> str:
        if second:
            return f"(c[{lane}] & {lanes} ? b : a)[c[{lane}] & {lanes - 1}]"
        return f"a[b[{lane}] & {lanes - 1}]"

    return f"return {_vector(call.result, pick)};"


def _load(call: Call, aligned: str | None) -> str:
    stride = 4 if aligned and call.result.lanes == 3 else call.result.lanes
    return f"return {_vector(call.result, lambda lane: f'b[a * {stride} + {lane}]')};"


def _store(call: Call, aligned: str | None) -> str:
    lanes = call.first.lanes
    stride = 4 if aligned and lanes == 3 else lanes
    return "".join(f"c[b * {stride} + {lane}] = {_element('a', call.first, lane)}; " for lane in range(lanes))


def _copy(call: Call, strided: str | None) -> str:
    to, source = (
        ("i", "i") if not strided else ("i", "i * d") if call.first.space == "local" else ("i * d", "i")
    )
    # Backwards, so that a work-item which does not wait can't count on having copied its own element.
    return f"for (size_t i = ITEMS - 1 - ITEM; i < c; i += ITEMS) a[{to}] = b[{source}]; return 0;"


def _coordinates(name: str, kind: CType) -> str:
    """Every image is addressed as one of three dimensions."""
    register = "f" if kind.scalar == "float" else "r"
    parts = [_element(name, kind, lane) for lane in range(min(kind.lanes, 3))]
    return ", ".join(f'"{register}"(({kind.scalar}){part})' for part in [*parts, "0", "0"][:3])


def _read_image(call: Call) -> str:
    """The emulator finds the sampler's bits in the low end of the image's handle."""
    handle, position = ("(ulong)a | (ulong)b", "c") if len(call.arguments) == 3 else ("a", "b")
    where = call.arguments[-1]
    channel = "float" if call.result.scalar in _FLOATS else "uint"
    texel, register = ("f32", "f") if channel == "float" else ("u32", "r")
    results = ", ".join(f'"={register}"({name})' for name in "xyzw")
    return (
        f"{channel} x, y, z, w; "
        f'__asm__("tex.3d.v4.{texel}.{"f32" if where.scalar == "float" else "s32"} '
        '{%0, %1, %2, %3}, [%4, {%5, %6, %7, %7}];" '
        f': {results} : "l"({handle}), {_coordinates(position, where)}); '
        f"return ({call.result})(x, y, z, w);"
    )


def _write_image(call: Call) -> str:
    widened = "(float)" * (call.arguments[2].scalar == "half")
    texel = ", ".join(f'"r"(AS(uint, {widened}c.{name}))' for name in "xyzw")
    return (
        '__asm__ volatile("sust.b.3d.v4.b32.trap [%0, {%1, %2, %3, %3}], {%4, %5, %6, %7};" '
        f':: "l"(a), {_coordinates("b", call.arguments[1])}, {texel});'
    )


def _image_size(call: Call, name: str) -> str:
    layers = "height" if "1d" in call.first.scalar else "depth"
    queries = ["width", "height", "depth"] if name == "dim" else [layers if name == "array_size" else name]

    def query(lane: int) -> str:
        if lane >= len(queries):
            return "0"
        return f'({{ int r; __asm__("txq.{queries[lane]}.b32 %0, [%1];" : "=r"(r) : "l"(a)); r; }})'

    return f"return {_vector(call.result, query)};"


_FAMILIES: dict[str, str | Callable[..., str]] = {
    r"get_work_dim": "return ENVREG(6);",
    **teamwork.FAMILIES,
    r"get_global_linear_id": "return POSITION(x) + EXTENT(x) * (POSITION(y) + EXTENT(y) * POSITION(z));",
    r"prefetch": "",
    r"cross": "__typeof__(a) r = 0; r.xyz = a.yzx * b.zxy - a.zxy * b.yzx; return r;",
    r"convert_([a-z]+)\d*(_sat)?(?:_(rt.))?": _convert,
    r"(?:fast_)?(dot|length|distance|normalize)": _geometry,
    r"(any|all)": _any_or_all,
    r"shuffle(2)?": _shuffle,
    r"vload(a)?(?:_half)?\d*": _load,
    r"vstore(a)?(?:_half)?\d*(?:_rt.)?": _store,
    r"async_work_group_(strided_)?copy": _copy,
    r"read_image(?:f|h|i|ui)": _read_image,
    r"write_image(?:f|h|i|ui)": _write_image,
    r"get_image_(width|height|depth|array_size|dim)": _image_size,
}
