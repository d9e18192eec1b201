"""The first paper's selection, after its mechanism step: PCA, then correlation with the target.

As published it keeps the channels that correlate positively, without delay. That loses a vacuum
logged as negative, so otherwise it ranks by strength at the best delay. Slow signals correlate by
chance, so a correlation must also be steady: it must recur, with one sign, from block to block.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analytics.arrays import Floats, Mask
from analytics.logs.channels.roles import PUMPS
from analytics.logs.log import Channel
from analytics.selection.delays import Delays, best_delays, correlations
from analytics.selection.pca import Pca

LEAST_REPRESENTED = 0.5
BLOCKS = 16
FEWEST_BLOCK_ROWS = 8
# The channels of the suction law and of each pump's. A steady one may not correlate at all.
LAWS = (
    {"vacuum", "flow_velocity", "flow", "cutter_depth"},
    *({f"{p}_speed", f"{p}_power", f"{p}_pressure"} for p in PUMPS),
)


@dataclass(frozen=True)
class PcaChoice:
    # Columns, the strongest first, and for every column why it is in or out.
    chosen: list[int]
    reasons: list[str]
    delays: Delays
    pca: Pca
    components: int
    # The channels without delay, standardised, on the rows where the target is known.
    standard: Floats


def pca_correlation(
    channels: Sequence[Channel],
    inputs: Floats,
    target: Floats,
    segments: Sequence[slice],
    *,
    threshold: float = 0.97,
    longest_delay: int = 19,
    limit: int = 20,
    published: bool = False,
) -> PcaChoice:
    """`inputs` has a column for each of `channels`, on training rows. NaN is allowed anywhere."""
    undelayed = best_delays(inputs, target, segments, 0)
    delays = undelayed if published else best_delays(inputs, target, segments, longest_delay)
    pca = Pca.fit(undelayed.delayed)
    components = pca.count(threshold)
    represented = pca.represented(components) >= LEAST_REPRESENTED
    # One channel makes no law: it may be the pressure of a pump that stands idle.
    roles = [channel.role for channel in channels]
    lawful = {role for law in LAWS if len(law.intersection(roles)) > 1 for role in law}
    by_law = np.array([role in lawful and not published for role in roles])
    if published:
        wanted = delays.correlations > 0
        reasons = [
            "Correlates positively." if w else "Does not correlate positively." for w in wanted
        ]
    else:
        wanted, reasons = _steady_choice(delays.delayed, target[np.isfinite(target)], by_law)
    for column in np.flatnonzero(wanted & ~represented & ~by_law):
        wanted[column] = False
        reasons[column] = "Lies mostly outside the principal components that were kept."

    strongest = np.argsort(-np.abs(delays.correlations), kind="stable")
    if not wanted.any():
        wanted[strongest[0]] = True
        reasons[strongest[0]] = "No channel passes, and this one is the strongest."
    by_priority = sorted(strongest[wanted[strongest]], key=lambda column: not by_law[column])
    for column in by_priority[limit:]:
        wanted[column] = False
        reasons[column] = f"Weaker than the {limit} that were kept."
    chosen = strongest[wanted[strongest]].tolist()
    return PcaChoice(chosen, reasons, delays, pca, components, undelayed.delayed)


def _steady_choice(delayed: Floats, target: Floats, by_law: Mask) -> tuple[Mask, list[str]]:
    direct = _steady(delayed, target, np.zeros_like(by_law))
    kept = direct | by_law
    # A channel may say nothing alone, yet explain what the others leave.
    indirect = _steady(delayed, target, kept) & ~kept
    reasons = np.select(
        [direct, by_law, indirect],
        [
            "Follows the target steadily.",
            "Needed by the suction and pump laws.",
            "Explains part of what the others leave.",
        ],
        "Its correlation with the target is no steadier than chance.",
    )
    return kept | indirect, reasons.tolist()


def _steady(table: Floats, target: Floats, given: Mask) -> Mask:
    """Student's t of each column's correlations over the blocks, against the best of chance."""
    count = max(2, min(BLOCKS, len(target) // FEWEST_BLOCK_ROWS))
    blocks = zip(np.array_split(table, count), np.array_split(target, count), strict=True)
    found = np.array([_partial(columns, series, given) for columns, series in blocks])
    chance = np.sqrt(2 * np.log(20 * table.shape[1]))
    # Student's tails are longer than the normal curve's.
    chance *= 1 + chance**2 / (4 * (count - 1))
    error = found.std(axis=0, ddof=1) / np.sqrt(count)
    return np.asarray(np.abs(found.mean(axis=0)) > chance * error)


def _partial(table: Floats, target: Floats, given: Mask) -> Floats:
    """Correlations once the `given` columns are fitted out of this block.

    One fit for all blocks would carry a slow channel's chance slope into each, and look steady.
    """
    if not given.any():
        return correlations(table, target)
    both = np.column_stack([table, target])
    basis = np.column_stack([np.ones(len(target)), table[:, given]])
    left = both - basis @ np.linalg.lstsq(basis.T @ basis, basis.T @ both, rcond=1e-10)[0]
    return correlations(left[:, :-1], left[:, -1])
