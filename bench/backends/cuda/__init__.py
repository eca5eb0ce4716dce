"""Kernels in CUDA C++, compiled by NVRTC and run through the driver. No toolkit is needed."""
