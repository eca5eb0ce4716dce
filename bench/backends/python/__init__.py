"""Python callables: NumPy and the like by the clock, Triton, PyTorch, CuPy and JAX on the device."""
