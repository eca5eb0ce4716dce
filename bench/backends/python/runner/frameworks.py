"""What differs between NumPy, PyTorch, CuPy and JAX. Each is used only if it is already imported."""

from __future__ import annotations

import sys
from contextlib import suppress
from typing import Any


def seedable() -> set[str]:
    return {"numpy", "torch", "cupy"} & sys.modules.keys()


def seed(value: int) -> None:
    """Give both sides the same random inputs."""
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(value)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(value)
    if cupy := sys.modules.get("cupy"):
        with suppress(RuntimeError):  # Without a GPU, the function may still want to skip the case.
            cupy.random.seed(value)


def torch_gpu() -> Any:
    """PyTorch's module for the GPU that it has started to use, such as `torch.cuda`."""
    torch = sys.modules.get("torch")
    for name in ("cuda", "xpu") if torch else ():
        if hasattr(torch, name) and getattr(torch, name).is_initialized():
            return getattr(torch, name)
    return None


def uses_other_gpu() -> bool:
    """One that NVIDIA's driver would not know of."""
    return torch_gpu() is not None or _uses_metal()


def await_result(result: Any) -> None:
    """JAX hands its work to other threads, on the CPU too. Where a call returns no array, all count."""
    if jax := sys.modules.get("jax"):
        is_from_jax = any(isinstance(leaf, jax.Array) for leaf in jax.tree_util.tree_leaves(result))
        jax.block_until_ready(result if is_from_jax else _live_arrays(jax))


def await_all(result: Any) -> None:
    await_result(result)
    if gpu := torch_gpu():
        gpu.synchronize()
    elif _uses_metal():
        sys.modules["torch"].mps.synchronize()


def release_memory() -> None:
    if gpu := torch_gpu():
        gpu.empty_cache()
    if cupy := sys.modules.get("cupy"):
        cupy.get_default_memory_pool().free_all_blocks()


def memory_in_use() -> int:
    gpu, cupy = torch_gpu(), sys.modules.get("cupy")
    return int(
        (gpu.memory_allocated() if gpu else 0) + (cupy.get_default_memory_pool().used_bytes() if cupy else 0)
    )


def started_jax() -> Any:
    """JAX, once it has chosen its devices. Asking it anything before would make it take the GPU."""
    bridge = sys.modules.get("jax._src.xla_bridge")
    is_started = bridge and getattr(bridge, "backends_are_initialized", lambda: True)()
    return sys.modules.get("jax") if is_started else None


def _live_arrays(jax: Any) -> list[Any]:
    return [array for array in jax.live_arrays() if not array.is_deleted()] if started_jax() else []


def _uses_metal() -> bool:
    torch = sys.modules.get("torch") if sys.platform == "darwin" else None
    return bool(torch and torch.backends.mps.is_available() and torch.mps.current_allocated_memory())
