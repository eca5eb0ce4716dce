import numpy as np


def gradient(grey: np.ndarray) -> np.ndarray:
    values = grey.astype(np.float32)
    across, down = values[:, 2:] - values[:, :-2], values[2:] - values[:-2]
    across = across[:-2] + 2 * across[1:-1] + across[2:]
    return np.asarray(np.hypot(across, down[:, :-2] + 2 * down[:, 1:-1] + down[:, 2:]))
