"""The codes that loggers write in place of a missing reading."""

import numpy as np

from analytics.arrays import Floats, Mask
from analytics.series import thinned

CODES = (
    *(-999999.0, -99999.0, -32768.0, -32767.0, -9999.99, -9999.9, -9999.0),
    *(-999.99, -999.9, -999.25, -999.0, -99.99, -99.9, -99.0),
    *(999.0, 999.9, 999.99, 9999.0, 9999.9, 9999.99, 32767.0, 65535.0, 99999.0, 999999.0),
)
# Beyond this lie only the largest numbers that a logger's type can hold.
HUGE = 1e30
SAMPLE_ROWS = 20_000


def is_code(values: Floats, codes: tuple[float, ...]) -> Mask:
    """Compared in single precision, which is how many loggers store them."""
    size = np.abs(values)
    found = size > HUGE
    large = np.flatnonzero((size > min(map(abs, codes), default=HUGE) - 1) & ~found)
    found[large] = np.isin(values[large].astype(np.float32), np.array(codes, dtype=np.float32))
    return found


def ordinary_sample(values: Floats) -> Floats:
    """An even sample of the readings that cannot be codes."""
    present = values[np.isfinite(values)]
    sample = thinned(present, SAMPLE_ROWS)
    return sample[~is_code(sample, CODES)]


def sentinels_of(values: Floats) -> tuple[float, ...]:
    """The codes that lie far from this channel's readings: 9999 can be a true flow."""
    sample = ordinary_sample(values)
    if not len(sample):
        return CODES
    low, high = np.quantile(sample, [0.005, 0.995])
    reach = high - low
    return tuple(
        code
        for code in CODES
        if not low - reach - abs(code) / 10 < code < high + reach + abs(code) / 10
    )
