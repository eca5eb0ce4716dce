import numpy as np


def some_distances(seeds: np.ndarray, moves: int) -> np.ndarray:
    state, place = seeds[::64], 0
    for _ in range(moves):
        state = state * np.uint32(1664525) + np.uint32(1013904223)
        place += np.exp(2j * np.pi * (state >> 8) / 2**24)
    return np.abs(place)
