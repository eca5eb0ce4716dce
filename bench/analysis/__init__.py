"""What can be said of a kernel without timing it: its cost on a GPU, and its faults."""
