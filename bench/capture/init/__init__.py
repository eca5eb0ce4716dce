"""`kernelwatch init`: a starter suite from the kernels' signatures, and a workflow that runs it."""
