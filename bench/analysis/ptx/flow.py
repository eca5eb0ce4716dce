"""A kernel's basic blocks and loops, and which of its values decide what it does."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import pairwise

from bench.analysis.ptx.syntax import LOADS, STORES, Instruction, Kernel, Negated, names_in

_ENDS_A_BLOCK = ("bra", "ret", "exit")


@dataclass(eq=False)
class Block:
    index: int
    instructions: list[Instruction]
    """Without the branch at its end."""
    branch: Instruction | None = None
    taken: "Block | None" = None
    following: "Block | None" = None
    """Where the lanes go that take the branch, and those that don't; None where they end."""

    @property
    def guard(self) -> str | Negated | None:
        return self.branch.guard if self.branch else None

    @property
    def successors(self) -> list["Block"]:
        return [block for block in (self.following, self.taken) if block]


@dataclass(eq=False)
class Loop:
    blocks: set[Block]
    body: list["Block | Loop"] = field(default_factory=list)

    @property
    def header(self) -> Block:
        assert isinstance(self.body[0], Block)
        return self.body[0]

    @cached_property
    def instructions(self) -> list[Instruction]:
        return [one for block in sorted(self.blocks, key=lambda b: b.index) for one in block.instructions]

    @property
    def exits(self) -> list[Block]:
        """The blocks at whose end a lane may leave."""
        return [
            block
            for block in self.blocks
            if block.guard and not {block.taken, block.following} <= self.blocks
        ]


class Flow:
    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel
        self.blocks = _blocks(kernel)
        self.order = _nest(set(self.blocks), self.blocks[:1])
        """Each block after all that lead to it, back edges aside. So diverged lanes meet at the earliest."""

    @cached_property
    def definitions(self) -> dict[str, list[Instruction]]:
        found = defaultdict(list)
        for instruction in self.kernel.instructions:
            for name in instruction.writes:
                found[name].append(instruction)
        return dict(found)

    @cached_property
    def crossing(self) -> set[str]:
        """The registers that some block reads before it writes them. Others are a block's temporaries."""
        found: set[str] = set()
        for block in self.blocks:
            written: set[str] = set()
            for instruction in filter(None, [*block.instructions, block.branch]):
                found.update(name for name in instruction.reads if name not in written)
                (found if instruction.guard else written).update(instruction.writes)
        return found

    def live_into(self, block: Block) -> set[str]:
        """The registers that some path from this block reads before it writes them."""
        names, live = self._liveness
        return {name for bit, name in enumerate(names) if live[block] >> bit & 1}

    @cached_property
    def unset(self) -> set[str]:
        """The registers that may be read before anything has written them."""
        return self.live_into(self.blocks[0])

    @cached_property
    def _liveness(self) -> tuple[list[str], dict[Block, int]]:
        """A list of registers, and for each block those that are live, as bits."""
        names = sorted(self.crossing & self.kernel.registers.keys())
        bits = defaultdict(int, {name: 1 << bit for bit, name in enumerate(names)})
        live, kills = dict.fromkeys(self.blocks, 0), dict.fromkeys(self.blocks, 0)
        for block in self.blocks:
            for one in filter(None, [*block.instructions, block.branch]):
                for name in one.reads:
                    live[block] |= bits[name] & ~kills[block]
                for name in () if one.guard else one.writes:
                    kills[block] |= bits[name]
        before = None
        while live != before:
            before = dict(live)
            for block in reversed(self.blocks):
                for successor in block.successors:
                    live[block] |= live[successor] & ~kills[block]
        return names, live

    @cached_property
    def addressing(self) -> set[str]:
        """The registers from which some address is computed."""
        used = (name for one in self.kernel.instructions for name in names_in(one.address))
        return {name for one in self._sources(used) for name in one.writes}

    @cached_property
    def steering(self) -> set[Instruction]:
        """The instructions whose values reach a branch or an address, also by way of scratch memory."""
        instructions = self.kernel.instructions
        found = self._sources(
            name for one in instructions for name in names_in((one.guard or (), one.address or ()))
        )
        while True:
            through = {one.space for one in found if one.opcode in LOADS} - {"global", "const"}
            stores = [
                one
                for one in instructions
                if one.opcode in (*STORES, "cp") and one.space in through and one not in found
            ]
            if not stores:
                return found
            found |= {*stores, *self._sources(name for store in stores for name in store.reads)}

    def pointers(self, accesses: Iterable[Instruction]) -> set[str]:
        """The parameters and variables from which these instructions' addresses may be derived."""
        pending = [name for one in accesses for name in names_in(one.address and one.address.base)]
        seen = set(pending)
        while pending:
            for instruction in self.definitions.get(pending.pop(), ()):
                # What a buffer holds is an index, but scratch memory may hold a pointer.
                if instruction.opcode in LOADS and instruction.space != "param":
                    if instruction.space != "global" and instruction.types[0] in ("u64", "b64"):
                        seen.update(parameter.name for parameter in self.kernel.parameters)
                    continue
                pending += set(instruction.reads) - seen
                seen.update(instruction.reads)
        return seen - self.kernel.registers.keys()

    @cached_property
    def written(self) -> set[str]:
        return self.pointers(one for one in self.kernel.instructions if one.stores)

    @cached_property
    def steered_by(self) -> set[str]:
        """The parameters and variables whose memory decides what the kernel does."""
        loads = (one for one in self.steering if one.opcode in (*LOADS, "cp") and one.space != "param")
        return self.pointers(loads)

    def _sources(self, names: Iterable[str]) -> set[Instruction]:
        found: set[Instruction] = set()
        pending = list(names)
        while pending:
            for instruction in self.definitions.get(pending.pop(), ()):
                if instruction not in found:
                    found.add(instruction)
                    pending += instruction.reads
        return found


@cache
def flow_of(kernel: Kernel) -> Flow:
    return Flow(kernel)


def _blocks(kernel: Kernel) -> list[Block]:
    instructions = kernel.instructions
    branches = {at: one for at, one in enumerate(instructions) if one.opcode in _ENDS_A_BLOCK}
    targets = {at: kernel.labels[str(one.operands[0])] for at, one in branches.items() if one.opcode == "bra"}
    # Unoptimised code is full of branches to the next instruction.
    idle = {at for at, target in targets.items() if target == at + 1 and not branches[at].guard}
    for at in idle:
        del branches[at], targets[at]
    starts = sorted({0, len(instructions), *targets.values(), *(at + 1 for at in branches)})
    spans = list(pairwise(starts))
    blocks = {
        start: Block(index, [instructions[at] for at in range(start, end) if at not in idle])
        for index, (start, end) in enumerate(spans)
    }
    for start, end in spans:
        block = blocks[start]
        if end - 1 in branches:
            block.branch = block.instructions.pop()
            block.taken = blocks.get(targets.get(end - 1, -1))
        if not block.branch or block.guard:
            block.following = blocks.get(end)
    return list(blocks.values())


def _nest(blocks: set[Block], roots: list[Block]) -> list[Block | Loop]:
    """Strongly connected components in topological order, each opened at its header and ordered in turn."""
    order: list[Block | Loop] = []
    for header, *others in _components(blocks, roots):
        if others or header in header.successors:
            inner = set(others)
            entries = [block for block in header.successors if block in inner]
            order.append(Loop({header, *inner}, [header, *_nest(inner, entries)]))
        else:
            order.append(header)
    return order


def _components(blocks: set[Block], roots: list[Block]) -> Iterator[list[Block]]:
    """Kosaraju's algorithm. A component begins with the block at which it was entered."""
    finished: list[Block] = []
    predecessors: dict[Block, list[Block]] = defaultdict(list)
    seen: set[Block] = set()
    stack: list[tuple[Block | None, Iterator[Block]]] = [(None, iter(roots))]
    while stack:
        block, successors = stack[-1]
        successor = next((one for one in successors if one in blocks), None)
        if not successor:
            stack.pop()
            finished += filter(None, [block])
            continue
        predecessors[successor] += filter(None, [block])
        if successor not in seen:
            seen.add(successor)
            stack.append((successor, iter(successor.successors)))
    for header in reversed(finished):
        if header in seen:
            seen.remove(header)
            component = [header]
            for member in component:
                fresh = [one for one in dict.fromkeys(predecessors[member]) if one in seen]
                seen.difference_update(fresh)
                component += fresh
            yield component
