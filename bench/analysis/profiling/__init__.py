"""Make a GPU's profile from microbenchmarks."""
