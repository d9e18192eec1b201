"""The size and the period of a motion."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from analytics.arrays import Floats, Mask
from analytics.series import interpolated, run_lengths

# Four fifths of a normal distribution lie within this many standard deviations.
FOUR_FIFTHS = 1.2816


def robust_spread(values: Floats) -> float:
    """The standard deviation that the values would have without their outliers.

    The median deviation would not do: half of a record may be spent alongside a quay.
    """
    deviation = np.nanquantile(np.abs(values - np.nanmedian(values)), 0.8)
    return float(deviation / FOUR_FIFTHS or np.nanstd(values))


def in_long_holes(values: Floats, longest: float) -> Mask:
    missing = np.isnan(values)
    lengths = run_lengths(missing)
    return np.asarray(missing & np.repeat(lengths > longest, lengths))


def spectrum(values: Floats, length: int) -> tuple[Floats, Floats]:
    """Welch's one-sided density, against cycles per sample, from pieces of this length.

    Written out because importing scipy.signal takes longer than a whole short study.
    """
    pieces = sliding_window_view(interpolated(values), length)[:: length // 2]
    taper = np.hanning(length + 1)[:-1]
    power = np.abs(np.fft.rfft((pieces - pieces.mean(axis=1, keepdims=True)) * taper)) ** 2
    density = 2 * power.mean(axis=0) / (taper @ taper)
    return np.fft.rfftfreq(length)[1:], density[1:]


def dominant_period(values: Floats) -> float:
    """The period, in samples, around which the energy lies.

    Energy is summed in third-octave bands, so that drift, spikes and vibration do not win.
    """
    limit = 3 * robust_spread(values)
    clipped = np.clip(values - np.nanmedian(values), -limit, limit)
    frequency, density = spectrum(clipped, len(values) // 2)
    octave = np.log2(frequency)
    band = ((octave - octave[0]) * 3).astype(int)
    energy = np.bincount(band, density)
    # A motion that repeats only a few times in the record is drift.
    weight = density * energy[band] ** 3 * (frequency > 4 * frequency[0])
    return float(2 ** -np.average(octave, weights=weight + np.finfo(float).tiny))


@dataclass(frozen=True)
class SeaState:
    """`significant` is the double amplitude 4√m0. Periods are in seconds."""

    significant: float
    peak_period: float
    zero_crossing_period: float
    frequency: Floats
    density: Floats


def sea_state(values: Floats, rate: float, period: float) -> SeaState:
    """Statistics of the wave band: a fifth to five times the frequency of `period` (samples)."""
    values = values[~in_long_holes(values, period / 4)]
    cycles, density = spectrum(values, min(len(values), round(24 * period)))
    band = (cycles * period > 0.2) & (cycles * period < 5)
    frequency, density = cycles[band] * rate, density[band] / rate
    m0, m2 = (np.sum(density * frequency**power) * cycles[0] * rate for power in (0, 2))
    # Young's weighted peak is steadier than the highest bin.
    peak = np.average(frequency, weights=(density / density.max()) ** 4)
    return SeaState(4 * np.sqrt(m0), float(1 / peak), np.sqrt(m0 / m2), frequency, density)
