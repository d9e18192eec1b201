"""The one training loop, for every network and every loss."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch

from analytics.arrays import Indices, Mask
from analytics.errors import InputError
from analytics.models.adam import Adam
from analytics.models.losses import PHYSICAL_LOSSES, adaptive_weight, loss_terms, scaled_physics
from analytics.models.model import Examples, Trained
from analytics.models.network import Network
from analytics.models.windows import Windows
from analytics.progress import Progress
from analytics.series import thinned

WARM_UP_SHARE = 0.05
MOST_VALIDATION_ROWS = 6000


def train(
    network: Network,
    windows: Windows,
    examples: Examples,
    rng: np.random.Generator,
    progress: Progress,
) -> Trained:
    """The history has `training` and `validation`, and with physics each one's two terms."""
    torch.set_num_threads(1)
    known = examples.measured(examples.train)
    objective = _Objective(network, windows, examples)
    coordinates = network.coordinates(windows, examples)
    start = coordinates.start(network.initial_weights(windows, known, rng, progress))
    decay = network.weight_decay * coordinates.caution
    adam = Adam(start, network.betas, decay, rotated=coordinates.rotated)
    fewest, most = network.epoch_steps
    one_pass = math.ceil(len(known) / network.rows_per_sample / network.batch_size)
    steps = min(max(one_pass, fewest), most)
    batches = _endless_batches(known, network.batch_size, rng)
    epochs = min(network.stop_after or network.epochs, network.epochs)
    history: dict[str, list[float]] = defaultdict(list)
    best_loss, best_epoch, best = math.inf, epochs, adam.tensors

    for epoch in range(epochs):
        totals: dict[str, float] = defaultdict(float)
        for step in range(epoch * steps, (epoch + 1) * steps):
            terms = objective.on_training(coordinates.weights(adam.tensors), next(batches))
            adam.step(terms["loss"], _rate(network, step, network.epochs * steps))
            for name, term in terms.items():
                totals[name] += term.item() / steps
            progress(step / (epochs * steps), "Training")
        if not math.isfinite(totals["loss"]):
            raise InputError("Training diverged. Lower the learning rate.")
        validation = objective.on_validation(coordinates.weights(adam.tensors))
        losses = _named("training", totals) | _named("validation", validation)
        for name, value in losses.items():
            history[name].append(value)
        live = {name.title(): losses[name] for name in ("training", "validation") if name in losses}
        progress((epoch + 1) / epochs, "Training", live)

        if network.anneal and (loss := objective.to_judge_by(validation)) < best_loss:
            best_loss, best_epoch = loss, epoch + 1
            best = {name: tensor.detach().clone() for name, tensor in adam.tensors.items()}
        if network.loss == "palf" and network.physics_weight is None:
            history["physics_weight"].append(objective.weight)
            objective.weight = adaptive_weight(totals["loss_u"], totals["loss_r"])
    settled = network.model_copy(update={"stop_after": best_epoch})
    weights = {name: each.detach().numpy() for name, each in coordinates.weights(best).items()}
    return Trained(settled, weights, dict(history))


class _Objective:
    """The network's loss on samples. No sample is scored past a gap or the end of its set."""

    def __init__(self, network: Network, windows: Windows, examples: Examples) -> None:
        self._network, self._windows, self._examples = network, windows, examples
        self._physics = scaled_physics(examples)
        if self._physics is None and network.loss in PHYSICAL_LOSSES:
            raise InputError("A physics-assisted loss needs flow × concentration.")
        self.weight = 1.0 if network.physics_weight is None else network.physics_weight
        self._train_ends = _run_ends(examples.train, windows)
        measured = examples.measured(examples.validation)
        firsts = thinned(
            measured[:: network.rows_per_sample], MOST_VALIDATION_ROWS // network.rows_per_sample
        )
        ends = _run_ends(examples.validation, windows)
        self._validation = self._batch(firsts, ends) if len(firsts) else None

    def on_training(self, weights: dict[str, torch.Tensor], firsts: Indices) -> dict[str, Any]:
        return self._terms(weights, *self._batch(firsts, self._train_ends))

    def on_validation(self, weights: dict[str, torch.Tensor]) -> dict[str, float]:
        if self._validation is None:
            return {}
        with torch.no_grad():
            terms = self._terms(weights, *self._validation)
        return {name: term.item() for name, term in terms.items()}

    def to_judge_by(self, validation: dict[str, float]) -> float:
        """PALF is judged by its data term, which a changing λ does not move."""
        return validation.get("loss_u" if self._network.loss == "palf" else "loss", math.inf)

    def _batch(self, firsts: Indices, run_ends: Indices) -> tuple[torch.Tensor, Indices, Mask]:
        rows = firsts[:, None] + np.arange(self._network.rows_per_sample)
        last = run_ends[np.searchsorted(run_ends, firsts)][:, None]
        scored = (rows <= last) & np.isfinite(self._examples.target[np.minimum(rows, last)])
        return torch.from_numpy(self._network.samples(self._windows, firsts)), rows[scored], scored

    def _terms(
        self, weights: dict[str, torch.Tensor], samples: torch.Tensor, rows: Indices, scored: Mask
    ) -> dict[str, Any]:
        estimate = self._network.forward(weights, samples).flatten()
        if not scored.all():
            estimate = estimate[torch.from_numpy(np.flatnonzero(scored))]
        measured, physics = (
            None if column is None else torch.from_numpy(column[rows].astype(np.float32))
            for column in (self._examples.target, self._physics)
        )
        zero = self._examples.zero
        return loss_terms(self._network.loss, self.weight, estimate, measured, physics, zero)


def _run_ends(rows: Indices, windows: Windows) -> Indices:
    """The last row of each run of consecutive rows within one segment."""
    breaks = (np.diff(rows) > 1) | (np.diff(windows.segment_start(rows)) > 0)
    return np.append(rows[:-1][breaks], rows[-1:])


def _endless_batches(rows: Indices, size: int, rng: np.random.Generator) -> Iterator[Indices]:
    while True:
        shuffled = rng.permutation(rows)
        for start in range(0, max(1, len(rows) - size + 1), size):
            yield shuffled[start : start + size]


def _rate(network: Network, step: int, steps: int) -> float:
    rate = network.learning_rate / (1 + network.rate_decay * step)
    if not network.anneal:
        return rate
    warmth = min(1, (step + 1) / (WARM_UP_SHARE * steps))
    return rate * warmth * (1 + math.cos(math.pi * step / steps)) / 2


def _named(rows: str, terms: dict[str, float]) -> dict[str, float]:
    return {rows if name == "loss" else f"{rows}_{name}": value for name, value in terms.items()}
