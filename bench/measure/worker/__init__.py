"""The process that loads OpenCL and runs a suite's code. It imports no more than it must."""
