"""Executes PTX with NumPy, a batch of work-groups at a time, one array element for each work-item."""
