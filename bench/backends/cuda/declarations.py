"""A program's kernels, variables and types, read from the DWARF in the PTX of a debug build.

NVRTC has no other way to tell a parameter's name, and this one sees through macros and templates.
"""

import io
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from elftools.dwarf.dwarfinfo import DebugSectionDescriptor, DwarfConfig, DWARFInfo

from bench.backends.kernel.device import Kind, Parameter
from bench.suite.datatypes import SCALARS, DataType, builtin_type

_VARIABLE = re.compile(r"^[.\w ]*\.(const|global) [^=\n]* ([\w$]+)(?:[\[;]| =)", re.MULTILINE)
_QUALIFIERS = ("DW_TAG_const_type", "DW_TAG_volatile_type", "DW_TAG_restrict_type", "DW_TAG_typedef")
_POINTERS = ("DW_TAG_pointer_type", "DW_TAG_reference_type")
_RECORDS = ("DW_TAG_structure_type", "DW_TAG_class_type", "DW_TAG_union_type")
_KIND_BY_ENCODING = {2: "u", 4: "f", 5: "i", 6: "i", 7: "u", 8: "u"}
_SCALAR_NAMES = {code: name for name, code in SCALARS.items()}
_OTHER_SECTIONS = (
    "debug_aranges debug_frame eh_frame debug_str debug_loc debug_ranges debug_line debug_pubtypes "
    "debug_pubnames debug_addr debug_str_offsets debug_line_str debug_loclists debug_rnglists debug_sup "
    "gnu_debugaltlink debug_types"
)


@dataclass(frozen=True)
class Function:
    name: str
    parameters: list[Parameter]


@dataclass(frozen=True)
class Variable:
    symbol: str
    parameter: Parameter
    nbytes: int


@dataclass
class Declarations:
    kernels: dict[str, Function] = field(default_factory=dict)
    """By symbol."""
    variables: dict[str, Variable] = field(default_factory=dict)
    types: dict[str, DataType] = field(default_factory=dict)
    """Numbers, vectors and structs. What NumPy can't lay out is opaque bytes of the right size."""


def read_declarations(ptx: str) -> Declarations:
    found = Declarations()
    entries = set(re.findall(r"\.entry\s+([\w$]+)", ptx))
    spaces = {symbol: space for space, symbol in _VARIABLE.findall(ptx)}
    for entry in _entries(ptx):
        name = _text(entry, "DW_AT_name")
        symbol = _text(entry, "DW_AT_MIPS_linkage_name") or name
        if entry.tag == "DW_TAG_subprogram" and symbol in entries:
            found.kernels[symbol] = Function(name, _parameters(entry, found.types))
        elif entry.tag == "DW_TAG_variable" and symbol in spaces:
            name = _unqualified(name)
            kind = Kind.BUFFER if _plain(_type_of(entry)).tag == "DW_TAG_array_type" else Kind.VALUE
            element, shape = _element(_type_of(entry))
            type_name = _declare(element, found.types)
            parameter = Parameter(name, kind, type_name, in_constant_memory=spaces[symbol] == "const")
            found.variables[name] = Variable(symbol, parameter, _data_type(element).size * math.prod(shape))
    return found


def _unqualified(name: str) -> str:
    """A variable in a namespace, or a static one, has only its mangled name here."""
    rest = re.sub(r"^_ZN?", "", name)
    while part := re.match(r"L?(\d+)", rest):
        end = part.end() + int(part[1])
        name, rest = rest[part.end() : end], rest[end:]
    return name


def _entries(ptx: str) -> Iterator[Any]:
    if ".debug_info" not in ptx:
        return
    sections: dict[str, Any] = {f"{name}_sec": None for name in _OTHER_SECTIONS.split()}
    sections |= {f"{name}_sec": _section(ptx, name) for name in ("debug_info", "debug_abbrev")}
    config = DwarfConfig(little_endian=True, machine_arch="x64", default_address_size=8)
    for unit in DWARFInfo(config=config, **sections).iter_CUs():
        yield from unit.iter_DIEs()


def _section(ptx: str, name: str) -> Any:
    """Addresses are of no use here, so labels count as 0."""
    body = re.split(rf"\.section\s+\.{name}\s*\{{", ptx)[1].partition("}")[0]
    content = bytearray()
    for bits, values in re.findall(r"^\s*\.b(\d+) (.*)", body, re.MULTILINE):
        for value in values.split(","):
            number = re.fullmatch(r"(?:\.debug_info\+)?(-?\d+)", value.strip())
            content += (int(number[1] if number else 0) % 2 ** int(bits)).to_bytes(int(bits) // 8, "little")
    return DebugSectionDescriptor(io.BytesIO(content), name, 0, len(content), 0)


def _parameters(function: Any, types: dict[str, DataType]) -> list[Parameter]:
    parameters: list[Parameter] = []
    for entry in function.iter_children():
        if entry.tag != "DW_TAG_formal_parameter":
            continue
        name = _text(entry, "DW_AT_name")
        if not name or name in (earlier.name for earlier in parameters):  # A pack's members share a name.
            name = f"{name or 'arg'}{len(parameters)}"
        declared = _type_of(entry)
        if _plain(declared).tag in _POINTERS:
            pointed = _element(_type_of(_plain(declared)))[0]
            read_only = any(step.tag == "DW_TAG_const_type" for step in _qualifiers(pointed))
            parameters.append(Parameter(name, Kind.BUFFER, _declare(pointed, types), read_only))
        else:
            parameters.append(Parameter(name, Kind.VALUE, _declare(declared, types)))
    return parameters


def _declare(entry: Any, types: dict[str, DataType]) -> str:
    """A type's name as a suite would write it. Its layout goes into `types`, for its typedefs too."""
    if (plain := _plain(entry)) is None or not (kind := _data_type(plain)).size:
        return "void"
    aliases = [_text(step, "DW_AT_name") for step in _qualifiers(entry) if step.tag == "DW_TAG_typedef"]
    if scalar := "bfloat16" if kind.bfloat16 else _SCALAR_NAMES.get(kind.element.str[1:]):
        name = scalar + (str(kind.lanes) if kind.stored else "")
    else:
        name = aliases[-1] if aliases else _text(plain, "DW_AT_name") or f"struct_{plain.offset}"
    types.update(dict.fromkeys([name, *aliases], kind))
    return name


def _data_type(entry: Any) -> DataType:
    entry = _plain(entry)
    size = _number(entry, "DW_AT_byte_size")
    if entry.tag in _POINTERS:
        return DataType(np.dtype("u8"))
    if entry.tag == "DW_TAG_enumeration_type":
        return DataType(np.dtype(f"i{size}"))
    code = f"{_KIND_BY_ENCODING.get(_number(entry, 'DW_AT_encoding'))}{size}"
    if code in _SCALAR_NAMES:
        return DataType(np.dtype(code))
    name = re.sub(r"_(16|32)a$", "", _text(entry, "DW_AT_name"))
    if (vector := builtin_type(name, cuda=True)) and vector.size == size:
        return vector
    children = list(entry.iter_children()) if entry.tag in _RECORDS[:2] else []
    members = [child for child in children if "DW_AT_data_member_location" in child.attributes]
    is_plain = all(_text(m, "DW_AT_name") and "DW_AT_bit_size" not in m.attributes for m in members)
    if not members or not is_plain:
        return DataType(np.dtype([("bytes", "u1", (size,))]))
    layout: Any = {
        "names": [_text(member, "DW_AT_name") for member in members],
        "formats": list(map(_format, members)),
        "offsets": list(map(_offset, members)),
        "itemsize": size,
    }
    return DataType(np.dtype(layout))


def _format(member: Any) -> np.dtype[Any]:
    element, shape = _element(_type_of(member))
    kind = _data_type(element)
    return np.dtype((kind.element, shape + kind.stored))


def _offset(member: Any) -> int:
    """DWARF 2 gives it as an operator and a LEB128 number."""
    _, *digits = member.attributes["DW_AT_data_member_location"].value
    return sum((digit & 127) << 7 * place for place, digit in enumerate(digits))


def _element(entry: Any) -> tuple[Any, tuple[int, ...]]:
    """What an array holds, and its shape; any other type as it is."""
    plain = _plain(entry)
    if plain is None or plain.tag != "DW_TAG_array_type":
        return entry, ()
    element, inner = _element(_type_of(plain))
    return element, (*(_number(extent, "DW_AT_count") for extent in plain.iter_children()), *inner)


def _qualifiers(entry: Any) -> Iterator[Any]:
    while entry is not None and entry.tag in _QUALIFIERS:
        yield entry
        entry = _type_of(entry)


def _plain(entry: Any) -> Any:
    """A type without its qualifiers and typedefs; None for void."""
    steps = list(_qualifiers(entry))
    return _type_of(steps[-1]) if steps else entry


def _type_of(entry: Any) -> Any:
    return entry.get_DIE_from_attribute("DW_AT_type") if "DW_AT_type" in entry.attributes else None


def _text(entry: Any, attribute: str) -> str:
    return str(entry.attributes[attribute].value.decode()) if attribute in entry.attributes else ""


def _number(entry: Any, attribute: str) -> int:
    return int(entry.attributes[attribute].value) if attribute in entry.attributes else 0
