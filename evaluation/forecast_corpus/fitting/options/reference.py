import numpy as np
from scipy.special import ndtr


def some_prices(spot: np.ndarray, years: np.ndarray, strikes: int) -> np.ndarray:
    s, t, strike = spot[::16, None], years[::16, None], 20.0 + np.arange(strikes)
    spread = 0.3 * np.sqrt(t)
    d = (np.log(s / strike) + 0.065 * t) / spread
    return (s * ndtr(d) - strike * np.exp(-0.02 * t) * ndtr(d - spread)).sum(axis=1)
