from dataclasses import replace

import numpy as np
import pytest
import torch

from analytics.errors import InputError
from analytics.models.adam import Adam
from analytics.models.dbn import BoltzmannMachine, Dbn
from analytics.models.losses import loss_terms, scaled_physics
from analytics.models.lstm import Lstm
from analytics.models.mlp import Mlp
from analytics.models.model import Examples
from analytics.models.windows import Windows
from analytics.progress import silent

RNG = np.random.default_rng(0)
INPUTS = RNG.normal(size=(600, 2)).astype(np.float32)
WHOLE = [slice(0, 600)]
WINDOWS = Windows(INPUTS, WHOLE, np.zeros(2), np.ones(2))
EXAMPLES = Examples(INPUTS, INPUTS[:, 0].astype(float), WHOLE, np.arange(500), np.arange(510, 600))
SMALL = {"window": 1, "hidden": (8,), "epochs": 8, "learning_rate": 0.03}


def test_the_lstm_estimates_what_torchs_own_does():
    model = Lstm(window=6, width=5)
    weights = model.initial_weights(WINDOWS, EXAMPLES.train, np.random.default_rng(0), silent)
    reference = torch.nn.LSTM(2, 5, 2, batch_first=True).requires_grad_(False)
    for layer in range(2):
        for ours, theirs in (("input", "weight_ih"), ("hidden", "weight_hh"), ("bias", "bias_ih")):
            getattr(reference, f"{theirs}_l{layer}").copy_(torch.tensor(weights[f"{ours}{layer}"]))
        getattr(reference, f"bias_hh_l{layer}").zero_()
    state = reference(torch.tensor(INPUTS[None, 95:101]))[0][0, -1].numpy()
    expected = state @ weights["readout"] + weights["offset"]
    assert model.estimate(weights, WINDOWS, np.array([100])) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    "model", [Lstm(relu=True, changes={1: 0.5}), Mlp(), Dbn(pretraining_epochs=1)]
)
def test_a_network_estimates_as_it_was_trained(model):
    weights = model.initial_weights(WINDOWS, EXAMPLES.train, np.random.default_rng(0), silent)
    tensors, rows = {name: torch.tensor(w) for name, w in weights.items()}, np.arange(50)
    trained = model.forward(tensors, torch.tensor(model.samples(WINDOWS, rows)))[:, 0]
    assert np.allclose(model.estimate(weights, WINDOWS, rows), trained, atol=1e-5)


def test_the_lstm_learns_the_small_changes_of_a_smooth_channel():
    smooth = np.sin(np.arange(600) / 11) + np.sin(np.arange(600) / 17)
    inputs, target = np.column_stack([INPUTS[:, 0], smooth]), np.diff(smooth, prepend=0)
    trained = Lstm(window=3, epochs=3).fit(replace(EXAMPLES, inputs=inputs, target=target))
    assert list(trained.model.changes) == [1]
    assert np.corrcoef(trained.predict(inputs, WHOLE), target)[0, 1] > 0.98


@pytest.mark.parametrize("staggered", [False, True])
def test_only_staggered_cells_remember_half_a_window_before_any_training(staggered):
    model = Lstm(window=40, staggered=staggered)
    weights = model.initial_weights(WINDOWS, EXAMPLES.train, np.random.default_rng(0), silent)
    pulse = Windows(np.eye(600, 2, -100), WHOLE, np.zeros(2), np.ones(2))
    before, *after = model.estimate(weights, pulse, np.arange(99, 130))
    response = np.abs(after - before)
    assert (response[20:].max() > 0.01 * response.max()) == staggered


def test_adam_takes_the_steps_of_torchs_own():
    start = np.array([0.3, -0.2], dtype=np.float32)
    ours, theirs = Adam({"w": start}, (0.8, 0.97), 0.2), torch.tensor(start, requires_grad=True)
    reference = torch.optim.AdamW([theirs], lr=0.05, betas=(0.8, 0.97), weight_decay=0.2)
    for _ in range(10):
        ours.step(ours.tensors["w"].square().sum(), 0.05)
        reference.zero_grad()
        theirs.square().sum().backward()
        reference.step()
    assert ours.weights["w"] == pytest.approx(theirs.detach().numpy(), abs=1e-6)


@pytest.mark.parametrize("gaussian", [True, False])
def test_contrastive_divergence_learns_to_reconstruct(gaussian):
    rng = np.random.default_rng(0)
    data = np.repeat(rng.random((1000, 2)) < 0.5, 6, axis=1).astype(np.float32)
    data = 2 * data - 1 if gaussian else data
    weight = rng.normal(0, 0.1, (12, 16)).astype(np.float32)
    machine = BoltzmannMachine(weight, np.zeros(16, dtype=np.float32), gaussian=gaussian)
    for _ in range(60):
        machine.train_epoch(data, rng)
    assert np.mean((machine.visible(machine.hidden(data)) - data) ** 2) < 0.2 * data.var()


@pytest.mark.parametrize(
    ("name", "expected"),
    [("mae", 2), ("mse", 5), ("rmse", 5**0.5), ("mape", 0.625), ("loss_r", 4), ("palf", 2.4)],
)
def test_losses_have_their_textbook_values(name, expected):
    estimate, measured, physics = np.array([[3.0, 1], [2, 4], [0, 6]])
    terms = loss_terms(name, 0.1, estimate, measured, physics, zero=0)
    assert terms["loss"] == pytest.approx(expected)


def test_physics_is_scaled_to_the_target_on_training_rows_and_row_by_row():
    physics = 3600 * EXAMPLES.target + 50
    physics[500:] += 3600
    physics[7] = np.nan
    scaled = scaled_physics(replace(EXAMPLES, physics=physics))
    assert np.allclose(scaled, EXAMPLES.target + (np.arange(600) >= 500))


def test_loss_r_learns_the_physics_and_not_the_target():
    examples = replace(EXAMPLES, target=INPUTS.sum(axis=1), physics=INPUTS[:, 1])
    estimates = Mlp(loss="loss_r", **SMALL).fit(examples).predict(INPUTS, WHOLE)
    assert np.corrcoef(estimates, INPUTS[:, 1])[0, 1] > 0.99


def test_adaptive_weighting_trusts_the_term_that_is_easier_to_meet():
    noisy = EXAMPLES.target + np.random.default_rng(1).normal(size=600)
    model = Mlp(loss="palf", physics_weight=None, **SMALL)
    good = model.fit(replace(EXAMPLES, target=noisy, physics=EXAMPLES.target))
    poor = model.fit(replace(EXAMPLES, physics=noisy))
    assert poor.history["physics_weight"][-1] < 0.5 < 2 < good.history["physics_weight"][-1]


def test_a_physical_loss_without_physics_is_refused():
    with pytest.raises(InputError, match="flow × concentration"):
        Mlp(loss="palf").fit(EXAMPLES)


def test_training_reports_its_losses_live_and_keeps_the_best_epoch():
    seen = []
    trained = Mlp(**SMALL).fit(EXAMPLES, 0, lambda done, stage, losses=None: seen.append(losses))
    curve = [losses["Validation"] for losses in seen if losses]
    assert curve == trained.history["validation"]
    assert trained.model.stop_after == np.argmin(curve) + 1
    rows = EXAMPLES.validation
    error = np.abs(trained.predict(INPUTS, WHOLE, rows) - EXAMPLES.target[rows]).mean()
    assert error / trained.weights["target_spread"] == pytest.approx(min(curve), rel=1e-3)
