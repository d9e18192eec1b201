"""The first paper's selection, after its mechanism step: PCA, then correlation with the target.

As published it keeps the channels that correlate positively, without delay. That loses a vacuum
logged as negative, so otherwise it ranks by strength at the best delay. Slow signals correlate by
chance, so a correlation must also be steady: it must recur, with one sign, from block to block.

If the channels found so leave much unexplained, it also looks for laws that correlation misses:
a difference of channels that move together, and a square or product of signed ones.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from analytics.arrays import Floats, Mask
from analytics.logs.channels.roles import PUMPS
from analytics.logs.log import Channel
from analytics.models.windows import centre_and_spread
from analytics.selection.delays import Delays, best_delays, correlations
from analytics.selection.lasso import standardised
from analytics.selection.pca import Pca

LEAST_REPRESENTED = 0.5
BLOCKS = 16
FEWEST_BLOCK_ROWS = 8
# As a share of the target's variance.
MUCH_UNEXPLAINED = 0.25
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
        kept = delays.delayed[:, wanted]
        hidden = _hidden_laws(inputs, undelayed.delayed, kept, target, segments, longest_delay)
        for reason, found in hidden.items():
            for column in np.flatnonzero(found & ~wanted):
                wanted[column], reasons[column] = True, reason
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
    direct = _steady(correlations, delayed, target)
    kept = direct | by_law
    # A channel may say nothing alone, yet explain what the others leave.
    indirect = _steady(partial(_given, kept), delayed, target) & ~kept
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


def _hidden_laws(
    inputs: Floats,
    standard: Floats,
    kept: Floats,
    target: Floats,
    segments: Sequence[slice],
    longest_delay: int,
) -> dict[str, Mask]:
    """The columns that matter without correlating, by reason. `standard` and `kept` have only the
    rows where the target is known."""
    known = np.flatnonzero(np.isfinite(target))
    left = _left_by(kept, target[known])
    if left.var() <= MUCH_UNEXPLAINED * target[known].var():
        return {}
    misses = np.full(len(target), np.nan)
    misses[known] = np.abs(left)
    distances = np.abs(inputs - centre_and_spread(inputs, known)[0])
    sizes = best_delays(distances, misses, segments, longest_delay).delayed
    together = _steady(_given_the_rest, standard, target[known])
    by_size = _steady(correlations, sizes, misses[known], tries=longest_delay + 1)
    return {
        "Explains the target together with other channels.": together,
        "Its size tells what a straight line leaves.": by_size,
    }


def _steady(
    correlate: Callable[[Floats, Floats], Floats], table: Floats, target: Floats, tries: int = 1
) -> Mask:
    """Student's t of each column's correlations over the blocks, against the best of chance.

    Each column may itself be the best of so many `tries`.
    """
    count = max(2, min(BLOCKS, len(target) // FEWEST_BLOCK_ROWS))
    blocks = zip(np.array_split(table, count), np.array_split(target, count), strict=True)
    found = np.array([correlate(columns, series) for columns, series in blocks])
    chance = np.sqrt(2 * np.log(20 * table.shape[1] * tries))
    # Student's tails are longer than the normal curve's.
    chance *= 1 + chance**2 / (4 * (count - 1))
    error = found.std(axis=0, ddof=1) / np.sqrt(count)
    return np.asarray(np.abs(found.mean(axis=0)) > chance * error)


def _given(given: Mask, table: Floats, target: Floats) -> Floats:
    """Correlations once the `given` columns are fitted out of this block.

    One fit for all blocks would carry a slow channel's chance slope into each, and look steady.
    """
    if not given.any():
        return correlations(table, target)
    left = _left_by(table[:, given], np.column_stack([table, target]))
    return correlations(left[:, :-1], left[:, -1])


def _given_the_rest(table: Floats, target: Floats) -> Floats:
    """Each column's correlation once all the others are fitted out of this block."""
    both = standardised(np.column_stack([table, target]))
    precision = np.linalg.inv(both.T @ both / len(both) + 1e-6 * np.eye(both.shape[1]))
    return np.asarray(-precision[-1, :-1] / np.sqrt(precision.diagonal()[:-1] * precision[-1, -1]))


def _left_by(columns: Floats, values: Floats) -> Floats:
    basis = np.column_stack([np.ones(len(values)), columns])
    slopes = np.linalg.lstsq(basis.T @ basis, basis.T @ values, rcond=1e-10)[0]
    return np.asarray(values - basis @ slopes)
