"""From the text that clang or NVRTC writes to kernels. The grammar is in NVIDIA's PTX ISA manual."""

import itertools
import math
import re
import struct
from collections import ChainMap
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from bench.analysis.ptx.frames import pass_in_registers
from bench.analysis.ptx.syntax import (
    SPACES,
    TYPES,
    Address,
    CannotEmulate,
    Instruction,
    Kernel,
    Negated,
    Operand,
    Place,
    Variable,
)

MOST_INSTRUCTIONS = 200_000
_DEEPEST, _MOST_RECURSIVE = 24, 8000
"""A recursive function is inlined so many times, while the kernel has fewer instructions than this."""

_COMMENT = re.compile(r'("[^"\n]*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
_STATEMENT = re.compile(
    r"""\s*( [{}]
           | \.(?:loc|file|version|target|address_size)\b[^\n]*
           | \.section[^}]*}
           | [$\w]+:(?!:)
           | (?:\.(?:visible|weak|extern)\s+)*\.(?:entry|func)\b[^{;]*
           | [^;]*; )""",
    re.VERBOSE,
)
_HEADER = re.compile(r"\.(entry|func)\s*(?:\((.*?)\))?\s*([$\w]+)\s*(?:\((.*?)\))?", re.DOTALL)
_DECLARATION = re.compile(r"((?:\.\w+\s*(?:\d+\s+)?)+)([^=]*)(?:=(.*))?", re.DOTALL)
_INSTRUCTION = re.compile(r"(?:@(!?[%$\w]+)\s+)?([\w.:]+)\s*(.*)", re.DOTALL)
_TOKEN = re.compile(r"[\[\]{}()|]|!?-?[%$\w.]+")
_CLOSING = {"[": "]", "{": "}", "(": ")"}
_IGNORED_CALLS = ("vprintf", "printf")

Locate = Callable[[str], str | None]
"""Turns the compiler's name for a file into the user's; None for a file that is not theirs."""


@dataclass
class _Function:
    results: list[str]
    parameters: list[str]
    body: list[str]


class Module:
    def __init__(self, text: str, locate: Locate = lambda name: name) -> None:
        self.text = text
        self.variables: dict[str, Variable] = {}
        self.functions: dict[str, _Function] = {}
        self.files: dict[int, str | None] = {}
        self._kernels: dict[str, Kernel] = {}
        statements = iter(_STATEMENT.findall(_COMMENT.sub(lambda match: match[1] or "", text)))
        for statement in statements:
            if statement.startswith(".file"):
                name = "/".join(re.findall(r'"([^"]*)"', statement))
                # Compilers write a name's UTF-8 bytes as octal escapes.
                name = name.encode().decode("unicode_escape").encode("latin-1").decode(errors="replace")
                self.files[int(statement.split()[1])] = locate(name)
            elif header := _HEADER.search(statement):
                if next(statements) == "{":
                    results, parameters = (re.findall(r"\.[^,]+", part or "") for part in header.group(2, 4))
                    self.functions[header[3]] = _Function(results, parameters, list(_body(statements)))
            elif re.match(r"(\.\w+\s+)?\.(global|const|shared)\b", statement):
                variable = _variable(statement.removesuffix(";"))
                self.variables[variable.name] = variable

    def kernel(self, name: str) -> Kernel:
        if name not in self._kernels:
            self._kernels[name] = pass_in_registers(_Inliner(self, name).kernel)
        return self._kernels[name]


def _body(statements: Iterator[str]) -> Iterator[str]:
    depth = 1
    for statement in statements:
        depth += (statement == "{") - (statement == "}")
        if not depth:
            return
        yield statement.removesuffix(";").strip()


def _declaration(text: str) -> tuple[list[str], int, str, str | None]:
    """Its attributes, the bytes in an element, what it declares, and any initialiser."""
    match = _DECLARATION.match(text)
    assert match
    attributes = re.findall(r"\.(\w+)", match[1])
    size = next((TYPES[word].itemsize for word in attributes if word in TYPES), 16)
    lanes = next((int(word[1:]) for word in attributes if re.fullmatch(r"v\d", word)), 1)
    return attributes, size * lanes, match[2].strip(), match[3]


def _variable(text: str) -> Variable:
    attributes, element, declared, initialiser = _declaration(text)
    count = math.prod(int(length or 0) for length in re.findall(r"\[(\d*)\]", declared))
    initial = b""
    if initialiser:
        values = [_number(token) for token in re.findall(r"[^\s{},]+", initialiser)]
        if None in values:
            raise CannotEmulate("a global variable is initialised with an address")
        integers = [value % 256**element for value in values if isinstance(value, int)]
        initial = np.array(integers or values, f"{'u' if integers else 'f'}{element}").tobytes()
    space = next(word for word in attributes if word in SPACES)
    return Variable(declared.partition("[")[0].strip(), space, max(element * count, len(initial)), initial)


def _number(token: str) -> int | float | None:
    if re.fullmatch(r"0[fFdD][0-9a-fA-F]+", token):
        return float(struct.unpack(">" + token[1].lower(), bytes.fromhex(token[2:]))[0])
    if re.fullmatch(r"-?(0[xX][0-9a-fA-F]+|\d+)U?", token):
        return int(token.removesuffix("U"), 0)
    return float(token) if re.fullmatch(r"-?\d+\.\d*", token) else None


class _Inliner:
    """Gives every declaration a name of its own, so that scopes and calls leave one flat kernel."""

    def __init__(self, module: Module, name: str) -> None:
        self._module = module
        self._serial = itertools.count()
        self._place: Place | None = None
        self._callers: dict[tuple[int, ...], Place | None] = {}
        self._tables: dict[str, list[str]] = {}
        self.kernel = Kernel(name, [_variable(text) for text in module.functions[name].parameters])
        self._expand((name,), {})

    def _expand(self, calls: tuple[str, ...], arguments: dict[str, str]) -> None:
        body = self._module.functions[calls[-1]].body
        call = next(self._serial)
        labels = {statement[:-1]: f"{statement[:-1]}#{call}" for statement in body if statement.endswith(":")}
        names, label, end = ChainMap(arguments | labels), "", f"end#{call}"
        for statement in filter(None, body):
            if statement == "{":
                names = names.new_child()
            elif statement == "}":
                names = names.parents
            elif statement.endswith(":"):
                label = names[statement[:-1]]
                self.kernel.labels[label] = len(self.kernel.instructions)
            elif statement.startswith(".branchtargets"):
                self._tables[label] = [names[name] for name in _TOKEN.findall(statement)[1:]]
            elif statement.startswith(".loc") and not statement.startswith(".local"):
                self._follow(statement)
            elif statement.startswith("."):
                self._declare(statement, names, calls.count(calls[-1]))
            else:
                self._add(self._instruction(statement, names), calls, end)
        self.kernel.labels[end] = len(self.kernel.instructions)

    def _follow(self, directive: str) -> None:
        """Code from a system header counts as the line of the user's that called it."""
        here, *caller = (tuple(map(int, found)) for found in re.findall(r"\s(\d+)\s(\d+)\s(\d+)", directive))
        file = self._module.files.get(here[0])
        place = Place(file, here[1]) if file and here[1] else self._callers.get(caller[0]) if caller else None
        self._callers[here] = place
        self._place = place or self._place

    def _declare(self, statement: str, names: ChainMap[str, str], recursion: int) -> None:
        attributes, size, declared, _ = _declaration(statement)
        serial = next(self._serial)
        if attributes[0] == "reg":
            for stem, count in re.findall(r"([%$\w]+)(?:<(\d+)>)?", declared):
                for name in [f"{stem}{index}" for index in range(int(count))] if count else [stem]:
                    names[name] = f"{name}#{serial}"
                    self.kernel.registers[names[name]] = size
        elif attributes[0] in SPACES:
            variable = _variable(statement)
            # A function's shared array is one array, however often it is called. So is its frame, by depth.
            suffix = {"shared": "", "local": f"#{recursion}"}.get(variable.space, f"#{serial}")
            name = variable.name + suffix
            names[variable.name] = name
            space = "call" if variable.space == "param" else variable.space
            self.kernel.variables[name] = replace(variable, name=name, space=space)

    def _instruction(self, statement: str, names: ChainMap[str, str]) -> Instruction:
        match = _INSTRUCTION.match(statement)
        assert match
        opcode, *modifiers = (word.partition("::")[0] for word in match[2].split("."))
        guard = self._operand(match[1], names) if match[1] else None
        assert guard is None or isinstance(guard, str | Negated)
        operands = self._operands(iter(_TOKEN.findall(match[3])), names)
        return Instruction(opcode, tuple(modifiers), operands, guard, self._place)

    def _operands(self, tokens: Iterator[str], names: ChainMap[str, str]) -> tuple[Operand, ...]:
        found: list[Operand] = []
        for token in tokens:
            if token in _CLOSING.values():
                break
            if token == "|":
                found.append((found.pop(), self._operand(next(tokens), names)))
            elif token == "[":
                base, *rest = self._operands(tokens, names)
                offset = sum(part for part in rest if isinstance(part, int))
                found.append(Address(base, offset, next((p for p in rest if isinstance(p, tuple)), ())))
            else:
                found.append(
                    self._operands(tokens, names) if token in _CLOSING else self._operand(token, names)
                )
        return tuple(found)

    def _operand(self, token: str, names: ChainMap[str, str]) -> Operand:
        if token.startswith("!"):
            return Negated(names[token[1:]])
        if token in names:
            return names[token]
        if token in self._module.variables:
            self.kernel.variables[token] = self._module.variables[token]
        number = _number(token)
        return token if number is None else number

    def _add(self, instruction: Instruction, calls: tuple[str, ...], end: str) -> None:
        instructions = self.kernel.instructions
        if len(instructions) > MOST_INSTRUCTIONS:
            raise CannotEmulate(f"the kernel has more than {MOST_INSTRUCTIONS:,} instructions")
        if instruction.opcode == "call":
            self._call(instruction, calls)
        elif instruction.opcode == "ret" and calls[1:]:
            instructions.append(replace(instruction, opcode="bra", operands=(end,)))
        elif instruction.opcode == "brx":
            index, table = instruction.operands
            self.kernel.registers["case"] = 1
            for number, label in enumerate(self._tables[str(table)]):
                instructions.append(
                    Instruction("setp", ("eq", "u32"), ("case", index, number), None, self._place)
                )
                instructions.append(Instruction("bra", (), (label,), "case", self._place))
        else:
            instructions.append(instruction)

    def _call(self, call: Instruction, calls: tuple[str, ...]) -> None:
        name = next(operand for operand in call.operands if isinstance(operand, str))
        function = self._module.functions.get(name)
        has_room = calls.count(name) < _DEEPEST and len(self.kernel.instructions) < _MOST_RECURSIVE
        if function and (name not in calls or has_room) and not call.guard:
            place = self._place
            formal = [_variable(text).name for text in (*function.results, *function.parameters)]
            actual = [str(one) for group in call.operands if isinstance(group, tuple) for one in group]
            self._expand((*calls, name), dict(zip(formal, actual, strict=True)))
            self._place = place
        elif name not in _IGNORED_CALLS:
            # It is refused only where it is reached: a failed assertion's call seldom is.
            self.kernel.instructions.append(replace(call, modifiers=(name.partition("#")[0],), operands=()))
