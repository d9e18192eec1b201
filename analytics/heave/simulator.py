"""Simulated motion, and the faults that sensors add to it, for tests and benchmarks."""

import numpy as np

from analytics.arrays import Floats


def simulated_heave(
    seconds: float, rate_hz: float, *, period: float = 8.0, noise: float = 0.01, seed: int = 0
) -> Floats:
    """A JONSWAP sea, less the short waves that a hull ignores, with a standard deviation of 1."""
    random = np.random.default_rng(seed)
    count = round(seconds * rate_hz)
    relative = np.fft.rfftfreq(count, 1 / rate_hz)[1:] * period
    peak = 3.3 ** np.exp(-0.5 * ((relative - 1) / 0.08) ** 2)
    density = relative**-5 * np.exp(-1.25 * relative**-4) * peak / (1 + (relative / 1.5) ** 8)
    amplitudes = np.sqrt(density) * (random.standard_normal((len(density), 2)) @ [1, 1j])
    heave = np.fft.irfft(np.append(0, amplitudes), count)
    return np.asarray(heave / heave.std() + noise * random.standard_normal(count))


def with_spikes(values: Floats, share: float = 0.02, seed: int = 0) -> Floats:
    """A share of the samples replaced by ones 4 to 8 standard deviations from the mean."""
    random = np.random.default_rng(seed)
    count = round(share * len(values))
    sizes = random.uniform(4, 8, count) * random.choice([-1, 1], count)
    spiked = values.copy()
    spiked[random.choice(len(values), count, replace=False)] = values.mean() + sizes * values.std()
    return spiked
