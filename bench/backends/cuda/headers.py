"""What takes the place of the headers that NVRTC lacks or can't read.

Only known headers are replaced. Any other that is missing may define a macro that the kernels depend on.
"""

import re
from pathlib import Path

STANDARD = "kernelwatch_standard.h"
"""Every replacement includes it."""

_C_LIBRARY = (
    "assert ctype errno fenv float inttypes limits locale math signal stdarg stdbool stddef stdint stdio "
    "stdlib string time"
)
_HOST_LIBRARY = (
    "any atomic bitset chrono condition_variable deque exception filesystem fstream functional future "
    "iomanip ios iostream istream iterator list map memory mutex new numeric ostream queue random regex set "
    "sstream stack stdexcept string string_view thread typeinfo unordered_map unordered_set variant vector"
)
_FOR_THE_HOST = re.compile(
    "|".join(
        [
            *_HOST_LIBRARY.split(),
            *(rf"{name}\.h|c{name}" for name in _C_LIBRARY.split()),
            r"(dlfcn|fcntl|getopt|malloc|memory|mpi|omp|pthread|strings|unistd|Python)\.h",
            r"(cublas\w*|cuda(_profiler_api)?|cudnn|cufft\w*|curand|cusolver\w+|cusparse\w*|nccl|nvml)\.h",
            r"(ATen|benchmark|c10|gtest|nvbench|nvtx3|opencv2|pybind11|sys|torch)/.+",
            r"thrust/(?!(functional|pair|swap|tuple)\.h).+",
            r"cub/device/.+",
        ]
    )
)
_BRING_HALVES = ("cublas", "cusparse", "nccl", "ATen/cuda/")
"""Kernels rely on the types that these include."""
# libcu++ of CUDA 13.0 has the algorithms, but no public header for them.
_IN_LIBCUDACXX = {"algorithm": "__algorithm_"} | {
    name: name
    for name in ("array", "bit", "complex", "limits", "optional", "span", "tuple", "type_traits", "utility")
}
_CUB_PARTS = {
    "block": "discontinuity exchange histogram load radix_sort reduce scan store",
    "warp": "load reduce scan store",
}


def replacement(name: str) -> str | None:
    if name in _IN_LIBCUDACXX:
        text = (
            f"#include <cuda/std/{_IN_LIBCUDACXX[name]}>\nnamespace std {{ using namespace ::cuda::std; }}\n"
        )
    elif name == "cub/cub.cuh":
        parts = [f"{scope}/{scope}_{part}" for scope, names in _CUB_PARTS.items() for part in names.split()]
        text = "".join(f"#include <cub/{part}.cuh>\n" for part in parts)
    elif _FOR_THE_HOST.fullmatch(name):
        text = "#include <cuda_fp16.h>\n#include <cuda_bf16.h>\n" if name.startswith(_BRING_HALVES) else ""
    else:
        return None
    return f'{text}#include "{STANDARD}"\n'


def standard_text() -> str:
    return Path(__file__).with_name("standard.h").read_text()
