import numpy as np


def some_digests(keys: np.ndarray, rounds: int) -> np.ndarray:
    state = [keys[::64] + np.uint32(w) for w in range(8)]
    digest = np.zeros_like(state[0])
    for w in list(range(8)) * rounds:
        digest ^= state[w]
        digest = ((digest << 13) | (digest >> 19)) * np.uint32(0x9E3779B1)
        state[(w + 3) % 8] += digest
    return digest
