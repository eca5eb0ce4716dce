"""Races, accesses out of bounds, uninitialised reads and divergent barriers, from a sample of work-groups."""
