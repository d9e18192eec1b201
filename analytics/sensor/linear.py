"""Ridge regressions from sums gathered per block of rows, so that hundreds cost little.

One is fitted for each set of inputs that may go missing. At each row the sensor takes the most
accurate of those that it still has the inputs for.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from analytics.arrays import Floats, Mask
from analytics.models.model import Weights
from analytics.sensor.features import Column

BLOCKS = 4
PENALTIES = (1e-6, 1e-5, 1e-4, 1e-3, 3e-3, 1e-2, 3e-2, 0.1, 0.3, 1.0, 3.0, 10.0, 100.0)
FIRST_PENALTIES = {"law": 3e-3, "zero": 1.0, "level": 1.0, "change": 0.1}
USUAL_PENALTY, LOOSE_PENALTY = 1e-2, 1e-3
# A penalty is lowered only if the error falls by this share: slow drifts flatter a loose fit.
LEAST_GAIN = 0.003
# An input that can be replaced by its mean for less than this share of the error is not needed.
TOLERANCE = 0.02
LEADING_INPUTS = 6


@dataclass(frozen=True)
class Sums:
    """Per block, the products of the columns, a column of ones and the target."""

    blocks: Floats

    @classmethod
    def of(cls, table: Floats, target: Floats) -> Sums:
        whole = np.column_stack([table, np.ones(len(table)), target])
        return cls(np.array([part.T @ part for part in np.array_split(whole, BLOCKS)]))

    def fit(self, used: Mask, penalties: Floats) -> tuple[Floats, float]:
        """Slopes with the intercept last, and their RMSE on blocks left out in turn."""
        slopes = self.slopes(used, penalties)
        return slopes[-1], self.error(slopes)

    def slopes(self, used: Mask, penalties: Floats) -> Floats:
        """One row without each block, then one with all."""
        kept = np.flatnonzero(np.append(used, [True, True]))
        blocks = self.blocks[:, kept[:, None], kept]
        total = blocks.sum(axis=0)
        sums = np.concatenate([total - blocks, total[None]])
        restraint = sums[:, -2, -2, None, None] * np.diag(np.append(penalties[used], 1e-12))
        slopes = np.zeros((BLOCKS + 1, len(used) + 1))
        slopes[:, kept[:-1]] = np.linalg.solve(sums[:, :-1, :-1] + restraint, sums[:, :-1, -1:])[
            ..., 0
        ]
        return slopes

    def error(self, slopes: Floats) -> float:
        residual = np.column_stack([slopes[:-1], -np.ones(BLOCKS)])
        squares = (residual[:, None, :] @ self.blocks @ residual[:, :, None]).sum()
        return float(np.sqrt(max(squares, 0) / self.blocks[:, -2, -2].sum()))

    def best_penalties(self, used: Mask, kinds: Sequence[str]) -> Floats:
        """One for each kind of column, each moved in turn for as long as the error falls."""
        penalties = np.array([FIRST_PENALTIES[kind] for kind in kinds])
        if "law" not in kinds:
            # The error can be flat around a middling penalty, as when inputs nearly cancel.
            starts = (np.full(len(kinds), start) for start in (USUAL_PENALTY, PENALTIES[1]))
            penalties = min(starts, key=lambda start: self.fit(used, start)[1])
        least = self.fit(used, penalties)[1]
        groups = [np.array(kinds) == kind for kind in sorted(set(np.array(kinds)[used]))]
        for group in groups * min(len(groups), 2):
            for direction in (1, -1):
                place = PENALTIES.index(penalties[group][0]) + direction
                while 0 <= place < len(PENALTIES):
                    trial = np.where(group, PENALTIES[place], penalties)
                    if (error := self.fit(used, trial)[1]) >= least * (
                        1 + min(direction, 0) * LEAST_GAIN
                    ):
                        break
                    penalties, least, place = trial, error, place + direction
        return penalties


def reads(columns: Sequence[Column], inputs: int) -> Mask:
    """Shaped (inputs, columns): which inputs each column is made from."""
    return np.array([[index in column.inputs for column in columns] for index in range(inputs)])


def fit_reserves(sums: Sums, columns: Sequence[Column], inputs: int, every_loss: bool) -> Weights:
    """The full ridge first, then one without each input, and with `every_loss` without several.

    `without` is the error with each input lost alone, as a multiple of the full ridge's.
    """
    made_from = reads(columns, inputs)
    spare = np.array([column.spare for column in columns])
    kinds = [column.kind for column in columns]
    penalties = sums.best_penalties(~spare, kinds)
    full = sums.slopes(~spare, penalties)
    least = max(sums.error(full), 1e-9)
    blind = [sums.error(full * np.append(~made, True)) for made in made_from]
    in_laws = made_from[:, (np.array(kinds) == "law") & ~spare].any(axis=1)
    needed = in_laws | (np.array(blind) > least * (1 + TOLERANCE))
    # Once the laws are lost, the columns that they had made redundant must be let loose.
    loose = np.minimum(penalties, LOOSE_PENALTY)
    choices = [penalties, loose] if in_laws.any() else [penalties]

    def reserve(present: Mask) -> tuple[Mask, Floats, float]:
        usable = ~made_from[~present].any(axis=0)
        lawful = (usable & (np.array(kinds) == "law") & ~spare).any()
        fits = [sums.fit(usable & ~(spare & lawful), each) for each in choices[: 2 - lawful]]
        return present, *min(fits, key=lambda fit: fit[1])

    singles = [reserve(present) for present in ~np.eye(inputs, dtype=bool)]
    without = np.array([error for *_, error in singles]) / least
    losses = _larger_losses(np.argsort(-without), columns, needed) if every_loss else ()
    others = [reserve(present) for present in (np.zeros(inputs, dtype=bool), *losses)]
    reserves = [(needed, full[-1], least), *singles, *others]
    needs, slopes, errors = (np.array(part) for part in zip(*reserves, strict=True))
    return {"needs": needs.astype(float), "slopes": slopes, "errors": errors, "without": without}


def _larger_losses(ranked: np.ndarray, columns: Sequence[Column], needed: Mask) -> Iterator[Mask]:
    """The inputs that are left: without pairs of the leading ones, or only those of a few laws."""
    count, leading = len(ranked), ranked[:LEADING_INPUTS].tolist()
    laws = sorted({tuple(sorted(column.inputs)) for column in columns if column.kind == "law"})
    lawful = {index for law in laws for index in law}
    kept = [lawful - set(lost) for lost in combinations(sorted(lawful), 2)]
    kept += [set(range(count)) - set(lost) for lost in combinations(leading, 2) if not laws]
    kept += [set(law) for law in laws] + [{*one, *other} for one, other in combinations(laws, 2)]
    kept += [set(ranked[:size].tolist()) for size in range(2, count - 1)]
    kept += [set(ranked[size:].tolist()) for size in range(3, count - 1, 2)]
    kept += [{index} for index in range(count)] + [set(np.flatnonzero(~needed).tolist())]
    for present in sorted({tuple(sorted(each)) for each in kept if 0 < len(each) < count - 1}):
        yield np.isin(np.arange(count), present)
