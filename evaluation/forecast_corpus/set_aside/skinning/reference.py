import numpy as np


def skinned(rest: np.ndarray, bones: np.ndarray, matrices: np.ndarray) -> np.ndarray:
    return np.asarray(sum(np.einsum("nrc,nc->nr", matrices[bone], rest) for bone in bones.T) / 4)
