"""Finds a reference times a flow, such as production, whether or not the flow has a name."""

import numpy as np

from analytics.arrays import Floats
from analytics.selection.leaks.residuals import LEAST_ROWS, UNEXPLAINED, moves, unexplained, usual

# Units differ by a power of ten times one of these.
UNIT_FACTORS = np.log10([1, 60, 3600, 1 / 60, 1 / 3600])
# The nearer the constant is to such a factor, in decades, the more scatter is let pass: as shares
# of the product's own, and of what is left without the flow. A meter may be 2% off its factor.
MOST_SCATTER = ((0.002, (0.25, 0.9)), (0.01, (0.1, 0.75)), (np.inf, (0.1, 0.4)))


def moves_as_product(product: Floats, factor: Floats, flow: Floats, *, known_flow: bool) -> bool:
    """Whether each move of `product` is that of `flow` times `factor`, perhaps rescaled."""
    change, by_flow = moves(product), moves(flow)
    left = unexplained(change, [by_flow, moves(factor * flow)])
    if not left < UNEXPLAINED * usual(change[change != 0]):
        return False
    if not left < UNEXPLAINED * unexplained(change, [by_flow]):
        return False
    # Two sensors may well explain a third, but then a sum does it as well as a product.
    return known_flow or left < 0.5 * unexplained(change, [by_flow, moves(factor)])


def other_factor(product: Floats, factor: Floats, flows: Floats) -> int | None:
    """Which of `flows` the product is in proportion to, noise apart. All are logarithms."""
    rows = np.isfinite(product - factor)
    if rows.sum() < LEAST_ROWS or not len(flows):
        return None
    product, ratio = product[rows], (product - factor)[rows]
    ratios = np.sort(ratio - flows[:, rows], axis=1)
    scatters = np.nan_to_num(_scatter(ratios), nan=np.inf)
    spread, without = _scatter(np.sort([product, ratio], axis=1))
    # A velocity fits as well as its flow, but only the flow's constant is a unit's.
    for best in np.argsort(scatters)[:2].tolist():
        constant = ratios[best, len(ratio) // 2] - UNIT_FACTORS
        off_unit = np.abs(constant - constant.round()).min()
        of_spread, of_without = next((s for near, s in MOST_SCATTER if off_unit < near), (0, 0))
        if scatters[best] < min(of_spread * spread, of_without * without):
            return int(best)
    return None


def _scatter(ordered: Floats) -> Floats:
    count = ordered.shape[1]
    return ordered[:, count * 8 // 10] - ordered[:, count * 2 // 10]
