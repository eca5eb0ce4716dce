import numpy as np


def checksums(words: np.ndarray, table: np.ndarray) -> np.ndarray:
    sums = np.full(words.shape[1], 2**32 - 1, np.uint32)
    for row in words:
        sums ^= row
        for _ in range(4):
            sums = table[sums & 255] ^ sums >> 8
    return sums
