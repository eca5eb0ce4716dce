"""The kinds of image, and which of them a declaration means."""

import re

from bench.backends.kernel.device import Parameter
from bench.suite.schema import Mistake, Where

SHAPES = {
    "image1d_t": ("width",),
    "image2d_t": ("height", "width"),
    "image3d_t": ("depth", "height", "width"),
    "image1d_array_t": ("layers", "width"),
    "image2d_array_t": ("layers", "height", "width"),
    "image1d_buffer_t": ("width",),
}


def channel_count(order: str) -> int:
    return 1 if order in ("intensity", "luminance") else len(order)


def taken_by(parameter: Parameter | None) -> str | None:
    """The kind of image that a parameter takes, without the access qualifier that some drivers add."""
    found = parameter and re.search(r"image\dd\w*_t", parameter.type_name)
    return found[0] if found else None


def image_type(shape: tuple[int, ...], layered: bool, parameter: Parameter | None, at: Where) -> str:
    """A shape of three numbers may be a volume or an array of pictures: the kernel's signature decides."""
    fitting = [name for name, axes in SHAPES.items() if len(axes) == len(shape)]
    fitting = [name for name in fitting if "array" in name or not layered]
    if not fitting:
        wanted = (
            "two or three numbers, of which the first counts the layers" if layered else "up to three numbers"
        )
        raise Mistake((*at, "shape"), f"the image '{at[-1]}' needs a shape of {wanted}")
    return next((name for name in fitting if name == taken_by(parameter)), fitting[0])


def check_image(given: str | None, parameter: Parameter, at: Where) -> None:
    if (wanted := taken_by(parameter)) and wanted != given:
        message = f"the kernel takes '{parameter.name}' as {wanted}"
        if wanted not in SHAPES:
            raise Mistake(at, f"{message}, which a suite can't declare")
        raise Mistake(at, f"{message}, but it is an {given}; its shape must be [{', '.join(SHAPES[wanted])}]")
