"""What each of a sensor's candidates makes of some rows, and what there is to doubt."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from analytics.arrays import Floats, Indices, Mask
from analytics.models.model import Weights

FLAGS = ("", "unfamiliar", "input frozen", "input missing")


@dataclass(frozen=True)
class Opinions:
    """In the target's unit."""

    estimates: dict[str, Floats]
    # The ridge's estimate above clear water, or else above the mean: errors change with it.
    rise: Floats
    # The RMS error that absent inputs add, and how far the inputs are outside their ranges.
    handicap: Floats
    novelty: Floats
    flag: Indices

    def to_arrays(self) -> Weights:
        others = {key: values for key, values in vars(self).items() if key != "estimates"}
        return others | {f"estimate:{name}": values for name, values in self.estimates.items()}

    @classmethod
    def from_arrays(cls, arrays: Weights) -> Opinions:
        others = (arrays[key] for key in ("rise", "handicap", "novelty", "flag"))
        return cls(within(arrays, "estimate:"), *others)

    def among(self, names: Collection[str]) -> Opinions:
        return replace(self, estimates={n: e for n, e in self.estimates.items() if n in names})

    def times(self, factor: Floats | float) -> Opinions:
        estimates = {name: factor * estimate for name, estimate in self.estimates.items()}
        return replace(
            self, estimates=estimates, rise=factor * self.rise, handicap=factor * self.handicap
        )

    def at(self, rows: Indices | Mask) -> Opinions:
        return self.from_arrays({key: values[rows] for key, values in self.to_arrays().items()})


def within(arrays: Weights, prefix: str) -> Weights:
    return {
        key.removeprefix(prefix): each for key, each in arrays.items() if key.startswith(prefix)
    }
