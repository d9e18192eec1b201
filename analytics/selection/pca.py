"""Principal component analysis of standardised channels."""

from dataclasses import dataclass

import numpy as np

from analytics.arrays import Floats


@dataclass(frozen=True)
class Pca:
    # Of every component, the largest first.
    variances: Floats
    # A column for each component.
    axes: Floats

    @classmethod
    def fit(cls, standard: Floats) -> Pca:
        """`standard` has a row for each sample, and columns of mean zero."""
        table = standard.astype(float)
        variances, axes = np.linalg.eigh(table.T @ table / len(table))
        # An axis may point either way. Its largest weight is made positive, so that plots repeat.
        axes *= np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(len(axes))])
        return cls(variances[::-1].clip(min=0), axes[:, ::-1])

    @property
    def shares(self) -> Floats:
        return self.variances / max(float(self.variances.sum()), 1e-300)

    def count(self, threshold: float) -> int:
        """The fewest components that hold this share of the variance."""
        reached = int(np.searchsorted(np.cumsum(self.shares), threshold - 1e-12))
        return min(reached + 1, len(self.variances))

    def represented(self, count: int) -> Floats:
        """The share of each channel's variance that the first `count` components hold."""
        parts = self.axes**2 * self.variances
        return np.asarray(parts[:, :count].sum(axis=1) / parts.sum(axis=1).clip(min=1e-300))
