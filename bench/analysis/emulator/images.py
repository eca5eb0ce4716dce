"""OpenCL's images, sampled as section 8 of its specification says."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from bench.analysis.emulator.batch import Access, Batch, Size, Step, Values
from bench.analysis.emulator.memory import Region
from bench.analysis.emulator.operands import ADDRESS, reader, writer
from bench.analysis.emulator.transfers import keep_for_undo
from bench.analysis.ptx.flow import Flow
from bench.analysis.ptx.syntax import TYPES, CannotEmulate, Instruction, parts

# A sampler's bits, as clang's OpenCL header defines them.
NORMALIZED_COORDINATES, CLAMP_TO_EDGE, CLAMP, REPEAT, MIRRORED_REPEAT = 1, 2, 4, 6, 8
NEAREST, LINEAR = 0x10, 0x20
ADDRESS_MODES = {
    "none": 0,
    "clamp-to-edge": CLAMP_TO_EDGE,
    "clamp": CLAMP,
    "repeat": REPEAT,
    "mirrored-repeat": MIRRORED_REPEAT,
}
_ADDRESSING = 0xE
_GREYS = {"luminance": 3, "intensity": 4}
"""Images of one channel, and the channels of a colour that it fills."""


@dataclass(frozen=True)
class Image:
    region: Region
    size: Size
    """Width, height and depth. An array's layers take the first axis that its images don't have."""
    element: np.dtype[Any]
    channels: str
    normalized: bool = False
    dimensions: int = 2
    """Of one image of an array."""

    @property
    def texels(self) -> Values:
        count = int(np.prod(self.size)) * len(self.order)
        return self.region.data[0].view(self.element)[:count].reshape(-1, len(self.order))

    @property
    def order(self) -> list[int]:
        """Where in a colour each stored channel goes."""
        return [0] if self.channels in _GREYS else ["rgba".index(channel) for channel in self.channels]

    def locate(self, batch: Batch, instruction: Instruction, kind: str, at: list[Values]) -> Values:
        """Each lane's row of `texels`; -1 outside the image."""
        x, y, z = at
        inside = np.all([(part >= 0) & (part < n) for part, n in zip(at, self.size, strict=True)], axis=0)
        rows: Values = np.where(inside, (z * self.size[1] + y) * self.size[0] + x, -1)
        size = self.texels[0].nbytes
        batch.observer.access(Access(instruction, kind, self.region, batch.lanes, rows * size, size))
        return rows


def _image(batch: Batch, instruction: Instruction) -> tuple[Image, int]:
    """The image and the sampler's bits."""
    assert instruction.address
    handle = int(batch.of_active(reader(instruction.address.base, ADDRESS)(batch))[0])
    region = batch.memory.find(handle)
    if region not in batch.images:
        raise CannotEmulate("CUDA's textures and surfaces are not emulated")
    return batch.images[region], handle - region.base


def _coordinates(batch: Batch, instruction: Instruction, kind: str) -> list[Values]:
    assert instruction.address
    found = (reader(part, TYPES[kind])(batch) for part in instruction.address.coordinates[:3])
    return [np.broadcast_to(batch.of_active(values), batch.lanes.shape) for values in found]


def _taps(position: Values, length: int, sampler: int, *, layer: bool) -> list[tuple[Values, Any]]:
    """The texels along one axis that make up a sample, each with its weight."""
    if position.dtype.kind != "f":
        return [(position.astype(np.int64), 1)]
    if layer:
        return [(np.rint(position).astype(np.int64).clip(0, length - 1), 1)]
    position = position * length if sampler & NORMALIZED_COORDINATES else position
    if not sampler & LINEAR:
        return [(np.floor(position).astype(np.int64), 1)]
    left = np.floor(position - 0.5)
    share = (position - 0.5 - left)[:, None]
    return [(left.astype(np.int64), 1 - share), (left.astype(np.int64) + 1, share)]


def _addressed(index: Values, length: int, addressing: int) -> Values:
    if addressing == MIRRORED_REPEAT:
        return np.minimum(index % (2 * length), (-1 - index) % (2 * length))
    return index % length if addressing == REPEAT else index.clip(0, length - 1)


def _sample(instruction: Instruction, flow: Flow) -> Step:
    writes = [writer(target, flow) for target in parts(instruction.operands[0])]
    result, coordinate = instruction.types

    def step(batch: Batch) -> None:
        image, sampler = _image(batch, instruction)
        addressing = sampler & _ADDRESSING
        axes = [
            _taps(position, image.size[axis], sampler, layer=axis >= image.dimensions)
            for axis, position in enumerate(_coordinates(batch, instruction, coordinate))
        ]
        colour = np.zeros((len(batch.lanes), 4), TYPES[result])
        for taps in itertools.product(*axes):
            wanted = [index for index, _ in taps]
            at = [_addressed(i, n, addressing) for i, n in zip(wanted, image.size, strict=True)]
            texels = image.texels[image.locate(batch, instruction, "load", at)]
            if image.normalized:
                texels = np.maximum(texels / np.iinfo(image.element).max, -1)
            if addressing == CLAMP:
                texels = texels * np.equal(wanted, at).T.all(axis=1, keepdims=True)
            colour[:, image.order] += (texels * taps[0][1] * taps[1][1] * taps[2][1]).astype(colour.dtype)
        if 3 not in image.order:
            colour[:, 3] = 1
        colour[:, : _GREYS.get(image.channels, 1)] = colour[:, :1]
        for write, values in zip(writes, batch.spread(colour).T, strict=True):
            write(batch, values)

    return step


def _paint(instruction: Instruction, _: Flow) -> Step:
    def step(batch: Batch) -> None:
        image = _image(batch, instruction)[0]
        kind = "f32" if image.normalized else f"{image.element.kind.replace('i', 's')}32"
        channels = [reader(parts(instruction.operands[1])[index], TYPES[kind]) for index in image.order]
        colour = np.stack(
            [np.broadcast_to(batch.of_active(read(batch)), batch.lanes.shape) for read in channels], 1
        )
        if image.element.kind != "f":
            limits = np.iinfo(image.element)
            colour = (np.rint(colour * limits.max) if image.normalized else colour).clip(
                limits.min, limits.max
            )
        at = [part.astype(np.int64) for part in _coordinates(batch, instruction, "s32")]
        rows = image.locate(batch, instruction, "store", at)
        inside = rows >= 0
        keep_for_undo(batch, image.region, image.texels, rows[inside])
        image.texels[rows[inside]] = colour[inside]

    return step


def _query(instruction: Instruction, flow: Flow) -> Step:
    write = writer(instruction.operands[0], flow)
    axis = ("width", "height", "depth").index(instruction.modifiers[0])
    return lambda batch: write(batch, np.array([_image(batch, instruction)[0].size[axis]], np.uint32))


IMAGES: dict[str, Callable[[Instruction, Flow], Step | None]] = {
    "tex": _sample,
    "sust": _paint,
    "txq": _query,
}
