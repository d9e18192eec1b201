"""What every model must do."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from analytics.errors import InputError
from analytics.evaluation.metrics import score
from analytics.evaluation.splits import blocked_folds
from analytics.models import registry
from analytics.models.archive import ModelFile
from analytics.models.model import Examples, Trained
from analytics.models.registry import model_from
from analytics.studies.regression.models import DEPLOYABLE_LSTM

WINDOW = 4
QUICKER = {
    "trees": {"trees": 60},
    "lstm": {"width": 12, "epochs": 5},
    "mlp": {"epochs": 6},
    "dbn": {"epochs": 8, "pretraining_epochs": 2},
}
MODELS = [
    model_from({"kind": kind, "window": WINDOW, **QUICKER.get(kind, {})})
    for kind in registry.MODELS
]
MODELS.append(model_from({"kind": "lstm", "window": WINDOW, **QUICKER["lstm"], **DEPLOYABLE_LSTM}))
# The held-out block has training rows on both sides.
SPLIT = blocked_folds(1200, 4, WINDOW)[1]
SEGMENTS = [slice(0, 450), slice(450, 1200)]

pytestmark = pytest.mark.parametrize("model", MODELS, ids=lambda model: model.kind)


def examples():
    noise = np.random.default_rng(0).normal(size=(1200, 2))
    inputs = np.column_stack(
        [noise * [1, 50] + [0, 300], np.sin(np.arange(1200) / 9), np.ones(1200)]
    )
    target = 100 + 10 * np.roll(noise[:, 0], 2) + 5 * noise[:, 1]
    inputs[::97, 1], target[::31] = np.nan, np.nan
    return Examples(inputs, target, SEGMENTS, SPLIT.train_rows, SPLIT.validation_rows)


@cache
def fitted(place):
    return MODELS[place].fit(examples())


def trained(model):
    return fitted(MODELS.index(model))


def estimates(model, inputs=None):
    return trained(model).predict(examples().inputs if inputs is None else inputs, SEGMENTS)


def same_weights(first, second):
    return all(np.array_equal(first.weights[name], second.weights[name]) for name in first.weights)


def test_it_learns_a_delayed_relation_in_the_targets_unit(model):
    rows = SPLIT.test_rows
    assert score(examples().target[rows], estimates(model)[rows]).r2 > 0.85


def test_every_row_gets_an_estimate(model):
    assert np.isfinite(estimates(model)).sum() == 1200


def test_held_out_rows_change_no_scaler_or_weight(model):
    changed = examples()
    changed.inputs[SPLIT.test_rows] *= -7
    changed.target[SPLIT.test_rows] = 1e6
    assert same_weights(model.fit(changed), trained(model))


def test_the_seed_matters_only_to_seeded_models(model):
    assert same_weights(model.fit(examples(), seed=1), trained(model)) != model.seeded


@pytest.mark.parametrize(("row", "reach"), [(100, WINDOW), (448, 2)])
def test_a_row_reaches_one_window_ahead_and_never_back_or_across_a_gap(model, row, reach):
    inputs = examples().inputs
    inputs[row] += 3
    moved = np.flatnonzero(estimates(model, inputs) != estimates(model))
    assert len(moved)
    assert row <= moved.min() <= moved.max() < row + reach


def test_it_survives_a_model_file(model):
    settled = trained(model)
    content = ModelFile("any", settled.model.model_dump(mode="json"), settled.weights).to_bytes()
    file = ModelFile.from_bytes(content)
    loaded = Trained(model_from(file.spec), file.arrays)
    assert np.allclose(loaded.predict(examples().inputs, SEGMENTS), estimates(model), rtol=1e-9)


def test_its_settled_settings_refit_without_validation_rows(model):
    whole = replace(examples(), train=np.arange(1200), validation=np.arange(0))
    refitted = trained(model).model.fit(whole)
    assert score(whole.target, refitted.predict(whole.inputs, SEGMENTS)).r2 > 0.85


def test_a_target_without_readings_is_refused(model):
    with pytest.raises(InputError, match="no readings"):
        model.fit(replace(examples(), target=np.full(1200, np.nan)))
