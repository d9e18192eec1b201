"""The LSTMs that ours is timed against: python benchmarks/lstm_rivals.py RIVAL ROWS.npz SEED...

Each has Table 3's settings: two layers of 64, windows of 20, batches of 50, Adam at 0.01.
It imports nothing of Cutterhead's, so that it runs in the peers' own environment.
The last line that it prints is JSON: for each seed and each fit or epoch, seconds and held-out MAE.
"""

import json
import sys
import time

import numpy as np
import torch
from torch import nn

WINDOW, WIDTH, BATCH, RATE, DECAY = 20, 64, 50, 0.01, 1e-4
STOCK_EPOCHS, PEER_EPOCHS = 100, 12


class Rows:
    """Standardised inputs, target and physics, with the first `cut` rows for training."""

    def __init__(self, path: str) -> None:
        stored = np.load(path)
        self.cut, self.measured = int(stored["cut"]), stored["target"]
        seen = self.measured[: self.cut]
        self.centre, self.spread = np.nanmean(seen), np.nanstd(seen)
        inputs = stored["inputs"] - np.nanmean(stored["inputs"][: self.cut], axis=0)
        self.inputs = np.nan_to_num(inputs / np.nanstd(inputs[: self.cut], axis=0)).astype("f")
        self.target, self.physics = (self._standard(stored[name]) for name in ("target", "physics"))
        padded = np.pad(self.inputs, ((WINDOW - 1, 0), (0, 0)), mode="edge")
        self.windows = torch.tensor(padded).unfold(0, WINDOW, 1).transpose(1, 2)

    def _standard(self, values: np.ndarray) -> np.ndarray:
        rows, known = np.arange(len(values)), np.isfinite(values)
        return ((np.interp(rows, rows[known], values[known]) - self.centre) / self.spread).astype(
            "f"
        )

    def mae(self, estimates: torch.Tensor) -> float:
        held_out = estimates.numpy().ravel() * self.spread + self.centre
        return float(np.nanmean(np.abs(held_out - self.measured[self.cut :])))


def stock(rows: Rows, seed: int) -> list[tuple[float, float]]:
    """The textbook PyTorch loop, once each for Loss_u, Loss_r and PALF."""
    columns = rows.windows, torch.tensor(rows.target), torch.tensor(rows.physics)
    training = torch.utils.data.TensorDataset(*(column[: rows.cut] for column in columns))
    results = []
    for data_weight, physics_weight in ((1, 0), (0, 1), (1, 0.1)):
        torch.manual_seed(seed)
        started = time.perf_counter()
        lstm, head = nn.LSTM(rows.inputs.shape[1], WIDTH, 2, batch_first=True), nn.Linear(WIDTH, 1)
        adam = torch.optim.Adam([*lstm.parameters(), *head.parameters()], RATE)
        schedule = torch.optim.lr_scheduler.LambdaLR(adam, lambda step: 1 / (1 + DECAY * step))
        for _ in range(STOCK_EPOCHS):
            for windows, target, physics in torch.utils.data.DataLoader(training, BATCH, True):
                estimate = head(lstm(windows)[0][:, -1].relu())[:, 0]
                loss_u, loss_r = (estimate - target).abs().mean(), (estimate - physics).abs().mean()
                adam.zero_grad()
                (data_weight * loss_u + physics_weight * loss_r).backward()
                adam.step()
                schedule.step()
        with torch.no_grad():
            mae = rows.mae(head(lstm(rows.windows[rows.cut :])[0][:, -1].relu()))
        results.append((time.perf_counter() - started, mae))
    return results


def trainer_options(rows: Rows, lstm: str, head: str, curve: list) -> dict:
    """Has a peer scored after every epoch, with its clock stopped.

    Both peers feed the target's past to the LSTM, in its first column. A soft sensor has no such
    thing, so that column is blanked.
    """
    from pytorch_lightning import Callback

    windows = nn.functional.pad(rows.windows[rows.cut :], (1, 0))
    keep = torch.ones(windows.shape[2]).index_fill(0, torch.tensor(0), 0)

    class Score(Callback):
        def __init__(self) -> None:
            self.started = time.process_time()

        def on_train_start(self, trainer, module) -> None:
            getattr(module, lstm).register_forward_pre_hook(lambda _, x: (x[0] * keep, *x[1:]))

        def on_train_batch_end(self, trainer, module, *_) -> None:
            if trainer.global_step % (rows.cut // BATCH):
                return
            paused = time.process_time()
            with torch.no_grad():
                mae = rows.mae(getattr(module, head)(getattr(module, lstm)(windows)[0][:, -1]))
            curve.append((paused - self.started, mae))
            self.started += time.process_time() - paused

        def __deepcopy__(self, _) -> Score:
            return self

    quiet = {"enable_progress_bar": False, "enable_model_summary": False, "logger": False}
    return quiet | {"accelerator": "cpu", "callbacks": [Score()]}


def darts(rows: Rows, seed: int) -> list[tuple[float, float]]:
    from darts import TimeSeries
    from darts.models import RNNModel

    curve: list[tuple[float, float]] = []
    RNNModel(
        WINDOW,
        "LSTM",
        hidden_dim=WIDTH,
        n_rnn_layers=2,
        batch_size=BATCH,
        n_epochs=PEER_EPOCHS,
        loss_fn=nn.L1Loss(),
        optimizer_kwargs={"lr": RATE},
        random_state=seed,
        pl_trainer_kwargs=trainer_options(rows, "rnn", "V", curve),
    ).fit(
        TimeSeries.from_values(rows.target[: rows.cut]),
        future_covariates=TimeSeries.from_values(rows.inputs[: rows.cut]),
    )
    return curve


def neuralforecast(rows: Rows, seed: int) -> list[tuple[float, float]]:
    import pandas as pd
    from neuralforecast import NeuralForecast
    from neuralforecast.models import LSTM

    # One row early, so that a window ends on the inputs of the row that it is to estimate.
    frame = pd.DataFrame(rows.inputs[1 : rows.cut + 1]).rename(columns=str)
    curve: list[tuple[float, float]] = []
    model = LSTM(
        h=1,
        input_size=WINDOW,
        encoder_hidden_size=WIDTH,
        decoder_layers=1,
        hist_exog_list=list(frame),
        windows_batch_size=BATCH,
        max_steps=PEER_EPOCHS * (rows.cut // BATCH),
        learning_rate=RATE,
        # A constant rate, as by default, but its own way to that is a step that torch refuses.
        lr_scheduler=torch.optim.lr_scheduler.ConstantLR,
        lr_scheduler_kwargs={"factor": 1.0},
        scaler_type="identity",
        random_seed=seed,
        **trainer_options(rows, "hist_encoder", "mlp_decoder", curve),
    )
    frame = frame.assign(unique_id=0, ds=range(rows.cut), y=rows.target[: rows.cut])
    NeuralForecast([model], freq=1).fit(frame)
    return curve


if __name__ == "__main__":
    torch.set_num_threads(1)  # a second gains nothing at this size
    rival = {"stock": stock, "Darts": darts, "NeuralForecast": neuralforecast}[sys.argv[1]]
    print(json.dumps([rival(Rows(sys.argv[2]), int(seed)) for seed in sys.argv[3:]]))
