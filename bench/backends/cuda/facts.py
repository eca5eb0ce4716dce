"""`device` in a CUDA case, under OpenCL's names, so that one expression serves both languages."""

from dataclasses import dataclass

from bench.backends.kernel.device import GUARD_BYTES, Limits


@dataclass(frozen=True)
class CudaFacts:
    """The defaults are an H100's, and stand in where there is no GPU."""

    name: str = "no GPU"
    compute_capability: int = 90
    max_compute_units: int = 132
    max_work_group_size: int = 1024
    local_mem_size: int = 227 * 2**10
    global_mem_size: int = 79 * 2**30
    global_mem_cache_size: int = 50 * 2**20
    type: str = "gpu"
    vendor: str = "NVIDIA Corporation"
    extensions: str = "cl_khr_fp16 cl_khr_fp64"
    image_support: bool = False

    @property
    def max_mem_alloc_size(self) -> int:
        return self.global_mem_size

    @property
    def last_level_cache_size(self) -> int:
        return self.global_mem_cache_size

    def limits(self) -> Limits:
        return Limits(
            memory=self.global_mem_size,
            largest_buffer=self.global_mem_size,
            local_memory=self.local_mem_size,
            work_group=self.max_work_group_size,
            guard=GUARD_BYTES,
            own_memory=True,
        )
