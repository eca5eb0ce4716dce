from collections.abc import Callable
from unittest import SkipTest

try:
    import torch
    import triton
    import triton.language as tl
except ImportError as error:
    raise SkipTest(f"{error.name} is not installed") from None

if not torch.cuda.is_available():
    raise SkipTest("there is no GPU")


@triton.jit
def softmax_row(scores, out, columns, BLOCK: tl.constexpr):  # noqa: ANN001, ANN201
    lanes = tl.arange(0, BLOCK)
    places = tl.program_id(0) * columns + lanes
    row = tl.load(scores + places, mask=lanes < columns, other=-float("inf"))
    weights = tl.exp(row - tl.max(row, axis=0))
    tl.store(out + places, weights / tl.sum(weights, axis=0), mask=lanes < columns)


def softmax(rows: int, columns: int) -> Callable[[], torch.Tensor]:
    scores = torch.randn(rows, columns, device="cuda")

    def run() -> torch.Tensor:
        out = torch.empty_like(scores)
        softmax_row[(rows,)](scores, out, columns, BLOCK=triton.next_power_of_2(columns))
        return out

    return run


def softmax_reference(rows: int, columns: int) -> torch.Tensor:
    return torch.randn(rows, columns, device="cuda").softmax(dim=1)
