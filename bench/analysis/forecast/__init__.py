"""What a change does to a kernel's time on a GPU, and why, worked out with no GPU."""
