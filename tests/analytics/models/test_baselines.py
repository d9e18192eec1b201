import numpy as np
from sklearn import linear_model
from sklearn.ensemble import HistGradientBoostingRegressor

from analytics.models.model import Examples
from analytics.models.ridge import Ridge
from analytics.models.trees import MAX_DEPTH, Trees

ROWS = 400
INPUTS = np.random.default_rng(0).normal(size=(ROWS, 3)).astype(np.float32)
TARGET = (INPUTS[:, 0] * INPUTS[:, 1] + np.roll(INPUTS[:, 2], 1)).astype(float)
WHOLE = [slice(0, ROWS)]
EXAMPLES = Examples(INPUTS, TARGET, WHOLE, np.arange(ROWS))
STANDARD = (INPUTS - INPUTS.mean(axis=0)) / INPUTS.std(axis=0)
LAGGED = np.hstack([np.vstack([STANDARD[:1], STANDARD[:-1]]), STANDARD])


def test_ridge_is_that_of_scikit_learn():
    ours = Ridge(window=2, penalty=0.3).fit(EXAMPLES).predict(INPUTS, WHOLE)
    theirs = linear_model.Ridge(alpha=0.3 * ROWS).fit(LAGGED, TARGET).predict(LAGGED)
    assert np.allclose(ours, theirs, atol=1e-5)


def test_trees_as_arrays_estimate_what_scikit_learn_does(monkeypatch):
    grown = []
    fit = HistGradientBoostingRegressor.fit

    def watched(booster, features, target):
        grown.append(fit(booster, features, target).predict(features))

    monkeypatch.setattr(HistGradientBoostingRegressor, "fit", watched)
    ours = Trees(window=2, trees=30, leaves=2**MAX_DEPTH).fit(EXAMPLES).predict(INPUTS, WHOLE)
    assert np.allclose(ours, grown[0] * TARGET.std() + TARGET.mean())
