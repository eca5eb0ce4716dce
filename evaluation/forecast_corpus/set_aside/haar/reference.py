import numpy as np


def transformed(signal: np.ndarray) -> np.ndarray:
    details = np.zeros_like(signal)
    for _ in range(6):
        details[len(signal) // 2 : len(signal)] = (signal[::2] - signal[1::2]) / 2
        signal = (signal[::2] + signal[1::2]) / 2
    return details
