"""What OpenCL and CUDA cases share: inputs, arguments, steps, hooks and checks."""
