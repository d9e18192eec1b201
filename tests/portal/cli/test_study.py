"""`study` and `predict` as separate programs, held to the files and statuses that users rely on."""

import json
import os
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import psutil
import pytest
from sklearn.metrics import mean_absolute_error, r2_score

from analytics.logs.simulator import simulate, write_csv
from tests.portal.live import PATIENCE, gone, wait_until

CUTTERHEAD = [sys.executable, "-m", "portal.cli"]
QUICK = ["--set", "epochs=3"]


def cutterhead(*arguments):
    return subprocess.run([*CUTTERHEAD, *map(str, arguments)], capture_output=True, text=True)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Holds day.csv, and the files of a study of it."""
    folder = tmp_path_factory.mktemp("study")
    write_csv(simulate(hours=4), folder / "day.csv")
    ignored = ["--ignore", "tide", "--set", "ignore=cutter_speed"]
    done = cutterhead("study", "pca-lstm", folder / "day.csv", *QUICK, *ignored, "--out", folder)
    assert (done.returncode, done.stderr) == (0, "")
    return folder


def test_the_metrics_in_the_result_are_those_of_the_predictions(folder):
    result = json.loads((folder / "result.json").read_text("utf-8"))
    predictions = pd.read_csv(folder / "predictions.csv")
    assert list(predictions.columns[:2]) == ["time", "measured"]
    assert len(result["tables"]["metrics"]) == len(predictions.columns) - 2
    for row in result["tables"]["metrics"]:
        pair = predictions["measured"], predictions[row["model"]]
        assert row["mae"] == pytest.approx(mean_absolute_error(*pair), rel=1e-5)
        assert row["r2"] == pytest.approx(r2_score(*pair), abs=1e-5)
    assert {"Tide (m)", "Cutter speed (rpm)"} <= set(result["excluded"]) - set(result["inputs"])
    assert "plotly.js" in (folder / "report.html").read_text("utf-8")


def test_a_prediction_needs_no_gauge_and_no_later_row(folder, tmp_path):
    log = pd.read_csv(folder / "day.csv")
    inputs = json.loads((folder / "result.json").read_text("utf-8"))["inputs"]
    log[[log.columns[0], *inputs]].head(700).to_csv(tmp_path / "start.csv", index=False)
    for file in (folder / "day.csv", tmp_path / "start.csv"):
        cutterhead("predict", folder / "model.zip", file, "--out", tmp_path / f"of {file.name}")
    whole, start = (pd.read_csv(tmp_path / f"of {name}.csv") for name in ("day", "start"))
    assert list(whole.columns) == ["time", "estimate", "lower", "upper"]
    assert len(whole) == len(log)
    np.testing.assert_allclose(start.iloc[:, 1:], whole.iloc[:700, 1:], atol=1e-4)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("study lstm day.csv --out x", 'no study "lstm"'),
        ("study pca-lstm day.csv --set colour=red --out x", 'no option "colour"'),
        ("study pca-lstm day.csv --set seeds=1000 --out x", "seeds=1000"),
        ("study production day.csv", "required: --out"),
        ("study production day.csv --workers 0 --out x", "from 1 to 256"),
        ("study production missing.csv --out x", "missing.csv"),
        ("study heave day.csv --target Vacum --out x", 'day.csv: The log has no channel "Vacum"'),
        ("predict day.csv day.csv --out x.csv", "day.csv: This is not a Cutterhead model"),
        ("predict model.zip day.csv --out day.csv", "is one of the inputs"),
    ],
)
def test_bad_input_gets_status_2_and_one_message(folder, monkeypatch, arguments, message):
    monkeypatch.chdir(folder)
    refused = cutterhead(*arguments.split())
    assert refused.returncode == 2
    (line,) = refused.stderr.splitlines()
    assert message in line


@pytest.mark.parametrize(("kind", "listed"), [([], "gauge-check\n"), (["heave"], "\nhorizons=")])
def test_options_lists_those_of_a_study_or_else_the_studies(kind, listed):
    assert listed in cutterhead("study", *kind, "--options").stdout


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGTERM, 143), (signal.SIGKILL, -9)])
def test_a_command_that_is_killed_ends_quietly_with_its_workers(folder, tmp_path, stop, status):
    (scratch := tmp_path / "scratch").mkdir()
    endless = ["study", "pca-lstm", folder / "day.csv", "--set", "epochs=1000", "--out", tmp_path]
    command = psutil.Popen(
        [*CUTTERHEAD, *endless, "--workers", "2"],
        env=os.environ | {"TMPDIR": str(scratch)},
        stderr=subprocess.PIPE,
    )
    wait_until(lambda: any(scratch.rglob("*.parquet")), "the log to be read")
    workers = command.children(recursive=True)
    command.send_signal(stop)
    assert command.communicate(timeout=PATIENCE)[1] == b""
    assert (command.returncode, len(workers) >= 2) == (status, True)
    wait_until(lambda: gone(workers), "the workers to end")
    assert stop == signal.SIGKILL or not any(scratch.iterdir())
