"""What a program's text gives away about a launch, where the compiler has nothing to say."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress

from bench.suite.expressions import Scope
from bench.suite.schema import Mistake
from bench.suite.sources import Code

_COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)
_TEMPLATE = re.compile(
    r"\btemplate\s*<([^<>]+)>[\w\s]*?\b__global__\b(?:[\w\s]|__launch_bounds__\s*\([^{;]*?\))*?\b(?!__)(\w+)\s*\("
)
_LOCAL_ARRAY = re.compile(r"\b(?:__local|local|__shared__)\s[\w\s]+((?:\[[^\]]+\]\s*)+)[;,]")
_TYPES = re.compile(r"(?:unsigned )?(?:char|short|int|long)|float|double|_*half|u?int\d+_t|true|false")
_LARGEST_GROUP = 1024
_MOST_WARPS = 32
"""An array this small has one value for each warp, not for each thread."""
_DEEPEST_CONSTANT = 8


class Hints:
    def __init__(self, code: Code) -> None:
        self.text = _COMMENT.sub(" ", "\n".join((code.text, *code.headers)))

    def body(self, kernel: str) -> str:
        """All of the source, where a macro writes the kernel."""
        opening = re.search(rf"\b{kernel}\s*\([^{{}};]*\{{", self.text)
        depth = 0
        for brace in re.compile("[{}]").finditer(self.text, opening.start()) if opening else ():
            depth += 1 if brace[0] == "{" else -1
            if opening and not depth:
                return self.text[opening.end() : brace.start()]
        return self.text

    def template_instances(self) -> list[str]:
        """One for each CUDA kernel that is a template: as the host launches it, or else a likely one."""
        instances = {}
        for parameters, kernel in _TEMPLATE.findall(self.text):
            launched = re.search(rf"\b{kernel}\s*<([^<>]+)>\s*<<<", self.text)
            given = iter(launched[1].split(",") if launched else ())
            arguments = [
                self._concrete(next(given, "")) or self._likely_argument(parameter, kernel)
                for parameter in parameters.split(",")
            ]
            instances[kernel] = f"{kernel}<{', '.join(arguments)}>"
        return list(instances.values())

    def group(self, kernel: str) -> tuple[int, ...] | None:
        """The block that the host launches it with, or else the one that its local arrays are made for."""
        name = kernel.partition("<")[0]
        groups = *self._launched_blocks(name), *self._tiles(name, self._template_values(kernel))
        return next((group for group in groups if all(group) and math.prod(group) <= _LARGEST_GROUP), None)

    def _launched_blocks(self, kernel: str) -> Iterator[tuple[int, ...]]:
        launches = rf"\b{kernel}\s*(?:<[^<>]+>)?\s*<<<(?:[^,()]|\([^;]*?\))+?,\s*(\w+\s*\([^()]*\)|[^,>]+)"
        for launch in re.finditer(launches, self.text):
            before, block = self.text[: launch.start()], launch[1].strip()
            declared = re.findall(
                rf"\b{re.escape(block)}\s*(?:=\s*dim3\s*)?[({{]([^;]*?)[)}}]\s*[;,]", before
            )
            extents = declared[-1] if declared else re.sub(r"^dim3\s*\((.*)\)$", r"\1", block)
            yield tuple(self._number(extent, before) for extent in extents.split(","))

    def _tiles(self, kernel: str, values: str) -> Iterator[tuple[int, ...]]:
        """Padding and halos make an array a little larger than its group, which is a power of two."""
        for extents in _LOCAL_ARRAY.findall(self.body(kernel)):
            sizes = [self._number(text, self.text + values) for text in re.findall(r"\[(.+?)\]", extents)]
            if math.prod(sizes) > _MOST_WARPS:
                yield tuple(1 << size.bit_length() >> 1 for size in reversed(sizes))

    def _template_values(self, instance: str) -> str:
        """Its arguments, as declarations."""
        kernel, _, arguments = instance.removesuffix(">").partition("<")
        parameters = next((text for text, name in _TEMPLATE.findall(self.text) if name == kernel), "")
        names = [parameter.partition("=")[0].split()[-1:] for parameter in parameters.split(",")]
        pairs = zip(names, arguments.split(","), strict=False)
        return "".join(f"int {''.join(name)} = {value};" for name, value in pairs)

    def _concrete(self, argument: str) -> str | None:
        argument = argument.strip()
        return argument if _TYPES.fullmatch(argument) else str(self._number(argument, self.text) or "")

    def _likely_argument(self, parameter: str, kernel: str) -> str:
        declaration, _, default = (part.strip() for part in parameter.partition("="))
        if default:
            return default
        if re.match(r"(typename|class)\b", declaration):
            return "int" if re.search(r"(?i)index|idx|offset|size", declaration) else "float"
        if declaration.startswith("bool"):
            return "false"
        if re.search(r"(?i)block|thread|tile", declaration) and "per" not in declaration.lower():
            return "16" if re.search(r"Idx\.y", self.body(kernel)) else "256"
        return "4"

    def _number(self, expression: str, context: str) -> int:
        """A constant expression's value, by the latest definitions in `context`; 0 where it is unknown."""

        def defined(name: re.Match[str]) -> str:
            definition = (
                rf"#\s*define\s+{name[0]}[ \t]+(.+)|\b(?:int|unsigned|size_t|auto)\s+{name[0]}\s*=([^;,]+)"
            )
            found = re.findall(definition, context)
            return f"({''.join(found[-1])})" if found else "?"

        for _ in range(_DEEPEST_CONSTANT):
            expression = re.sub(r"\b[A-Za-z_]\w*", defined, re.sub(r"(?<=\d)[uUlL]+\b", "", expression))[:200]
        if re.fullmatch(r"[\d\s()+*/-]+", expression) and "**" not in expression:
            with suppress(Mistake):
                return int(Scope({}).number(expression.strip().replace("/", "//"), ("block",)))
        return 0
