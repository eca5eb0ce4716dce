"""A callable's result as data: JSON, with its arrays in .npy files."""

from __future__ import annotations

import dataclasses
import hashlib
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

_DEEPEST = 16
_BFLOAT16_RTOL = 2e-2


def describe(result: Any, folder: str | None) -> dict[str, Any]:
    """The digest is equal for results that are equal bit for bit. Without `folder` it comes alone."""
    writer = _Writer(folder)
    tree = writer.tree(result, 0)
    writer.digest.update(repr(tree).encode())
    return {"tree": tree if folder else None, "digest": writer.digest.hexdigest()}


class _Writer:
    def __init__(self, folder: str | None) -> None:
        self.digest = hashlib.sha1(usedforsecurity=False)
        self._folder = folder
        self._arrays = 0

    def tree(self, value: Any, depth: int) -> Any:
        """None stands for whatever can't be compared."""
        if depth > _DEEPEST:
            return None
        if (array := _as_array(value)) is not None:
            return self._saved(array, "bfloat16" in str(getattr(value, "dtype", "")))
        if isinstance(value, (bool, int, float, str)):
            return value
        if isinstance(value, (bytes, bytearray)):
            return f"{len(value)} bytes with the digest {hashlib.sha256(value).hexdigest()[:16]}"
        if dataclasses.is_dataclass(value):
            value = {field.name: getattr(value, field.name, None) for field in dataclasses.fields(value)}
        if isinstance(value, Mapping):
            return {"items": {str(key): self.tree(item, depth + 1) for key, item in value.items()}}
        if isinstance(value, (list, tuple)):
            return [self.tree(item, depth + 1) for item in value]
        return None

    def _saved(self, array: Any, is_bfloat16: bool) -> dict[str, Any]:
        numpy = sys.modules["numpy"]
        self._arrays += 1
        self.digest.update(numpy.ascontiguousarray(array).reshape(-1).view("u1"))
        if self._folder:
            numpy.save(Path(self._folder, f"{self._arrays}.npy"), array, allow_pickle=False)
        return {"array": self._arrays, "shape": array.shape, "rtol": _BFLOAT16_RTOL if is_bfloat16 else None}


def _as_array(value: Any) -> Any:
    numpy, torch, cupy = map(sys.modules.get, ("numpy", "torch", "cupy"))
    if not numpy:
        return None
    if torch and isinstance(value, torch.Tensor):
        value = value.detach().cpu().to_dense().resolve_conj()
        is_narrow = value.is_floating_point() and value.element_size() <= 2 and value.dtype != torch.float16
        value = (value.float() if is_narrow else value).numpy()
    elif cupy and isinstance(value, cupy.ndarray):
        value = value.get()
    elif not hasattr(value, "__array__") or isinstance(value, type):
        return None
    array = numpy.asarray(value)
    if "float" in array.dtype.name and array.dtype.type not in (numpy.float16, numpy.float32, numpy.float64):
        array = array.astype("f8" if array.itemsize > 8 else "f4")  # Such as JAX's bfloat16.
    return None if array.dtype.hasobject else array
