"""The deployable LSTM, on plants whose law is known."""

import numpy as np
import pytest
import torch
from scipy.signal import lfilter

from analytics.evaluation.metrics import score
from analytics.evaluation.splits import time_split
from analytics.models.adam import Adam
from analytics.models.lstm import Lstm
from analytics.models.model import Examples
from analytics.studies.regression.models import DEPLOYABLE_LSTM

ROWS = 3000
WHOLE = [slice(0, ROWS)]
SPLIT = time_split(ROWS, 0.8, 20)


def channels(count, memory):
    noise = np.random.default_rng(100).normal(size=(ROWS, count))
    return lfilter([np.sqrt(1 - memory**2)], [1, -memory], noise, axis=0)


def learnt(inputs, target):
    """The settled settings, and R² on the held-out rows."""
    examples = Examples(inputs, target, WHOLE, SPLIT.train_rows, SPLIT.validation_rows)
    trained, rows = Lstm(epochs=8, **DEPLOYABLE_LSTM).fit(examples), SPLIT.test_rows
    return trained.model, score(target[rows], trained.predict(inputs, WHOLE, rows)).r2


def test_it_follows_quick_channels_that_act_late_in_the_window():
    inputs = channels(4, memory=0.5)
    model, r2 = learnt(inputs, np.roll(inputs[:, 0], 19) - np.roll(inputs[:, 1], 9) + inputs[:, 2])
    assert model.late == {0: 19, 1: 9}
    assert r2 > 0.98


def test_it_finds_a_law_in_the_small_differences_of_channels_that_move_together():
    own = channels(7, memory=0.9)
    inputs = own[:, :1] + 0.1 * own[:, 1:]
    assert learnt(inputs, inputs[:, 0] - inputs[:, 1])[1] > 0.98


def test_it_still_learns_a_law_that_no_line_follows():
    inputs = channels(4, memory=0.9)
    assert learnt(inputs, np.roll(inputs[:, 0], 3) * inputs[:, 1])[1] > 0.85


def test_rotated_adam_takes_the_same_path_however_the_weights_are_turned():
    rng = np.random.default_rng(0)
    goal = rng.normal(size=(1, 3, 3))
    left, right = np.linalg.qr(rng.normal(size=(2, 3, 3))).Q

    def reached(aim):
        adam = Adam({"w": np.zeros((1, 3, 3), np.float32)}, (0.8, 0.97), 0, rotated=True)
        for _ in range(10):
            adam.step((adam.tensors["w"] - torch.tensor(aim)).square().sum(), 0.05)
        return adam.weights["w"]

    assert np.linalg.norm(reached(goal) - goal) < 0.8 * np.linalg.norm(goal)
    assert reached(left @ goal @ right) == pytest.approx(left @ reached(goal) @ right, abs=0.08)
