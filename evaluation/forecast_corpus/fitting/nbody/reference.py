import numpy as np


def some_forces(bodies: np.ndarray) -> np.ndarray:
    d = bodies[None, :, :3].astype(float) - bodies[::128, None, :3]
    return (d * (bodies[:, 3] * ((d * d).sum(axis=2) + 0.01) ** -1.5)[..., None]).sum(axis=1)
