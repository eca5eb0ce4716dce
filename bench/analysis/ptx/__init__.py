"""PTX, the form in which both OpenCL and CUDA kernels are analysed."""
