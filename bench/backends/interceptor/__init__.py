"""Watch the OpenCL launches of any program, through a small driver in C that stands before the real ones."""
