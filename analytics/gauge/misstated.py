"""The cubic metres that a fault added to the vessel's own figures, or took from them."""

import numpy as np

from analytics.arrays import Floats
from analytics.gauge.faults import Fault, GaugeCheck, without_biases
from analytics.logs.log import Log, Period
from analytics.production.signals import bridged, row_seconds
from analytics.production.states import pumping

# The witnesses' bias during an outage is taken from this many seconds on either side.
ANCHOR_SECONDS = 2 * 3600


def misstated_volumes(log: Log, check: GaugeCheck) -> list[float]:
    """For each fault, m³ overstated (negative: understated); NaN where nothing can tell.

    A dead gauge counts as having shown no soil. A row belongs to an outage before a drift.
    """
    gauge = check.gauge
    pumped = np.where(pumping(log), gauge.flow * row_seconds(log) / 3600, 0)
    pumped[log.within(log.excluded)] = 0
    shown, corrected, witnessed = (
        bridged(log, gauge.concentration(density))
        for density in (gauge.density, check.corrected, check.witnessed)
    )
    offsets = [fault for fault in check.faults if fault.code in ("offset", "drift")]
    zeroed = bridged(log, gauge.concentration(without_biases(log, gauge.density, offsets)))
    volumes = []
    for fault in check.faults:
        rows = log.within([fault])
        if fault.is_outage:
            truth = witnessed[rows] + _bias_around(log, fault, corrected - witnessed)
            excess = (shown[rows] if fault.code == "frozen" else 0) - truth
        elif fault.code == "span":
            excess = zeroed[rows] - corrected[rows]
        else:
            excess = (shown[rows] - zeroed[rows]) * np.where(np.isnan(corrected[rows]), np.nan, 1)
        parts = excess * pumped[rows]
        told = np.isfinite(parts[pumped[rows] != 0])
        volumes.append(float(np.nansum(parts)) if told.any() or not len(told) else np.nan)
    return volumes


def _bias_around(log: Log, fault: Fault, apart: Floats) -> float:
    around = Period(start=fault.start - ANCHOR_SECONDS, end=fault.end + ANCHOR_SECONDS)
    known = apart[log.within([around]) & np.isfinite(apart)]
    return float(known.mean()) if len(known) else 0.0
