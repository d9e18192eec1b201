"""The speed and memory of the papers' studies: python -m benchmarks.papers DATA_DIR [PART...]

`ablation`  the whole command, against three stock PyTorch fits
`peers`     one LSTM fit, against Darts and NeuralForecast (name their Python with --peers)
`workers`   data-efficiency on one Celery worker and on two
"""

import argparse
import gzip
import json
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path
from statistics import median

import numpy as np

from analytics.evaluation.metrics import score
from analytics.evaluation.splits import time_split
from analytics.logs.channels.readings import measured
from analytics.logs.log import Log
from analytics.models.lstm import Lstm
from analytics.models.model import Examples
from analytics.progress import silent
from analytics.studies.fit import StudyData
from analytics.studies.local import prepare_worker
from analytics.studies.registry import get_study
from analytics.studies.regression.choice import Choice
from analytics.studies.regression.models import DEPLOYABLE_LSTM
from analytics.studies.regression.physics import flow_times_concentration, missing_for_physics
from benchmarks.logs import read
from benchmarks.measure import CUTTERHEAD, best_seconds, measure, print_table
from tests.deployment.portals import OneMachine
from tests.deployment.visitor import Visitor
from tests.portal.live import wait_until

RIVALS = Path(__file__).with_name("lstm_rivals.py")
VESSEL = "simulated/vessel_a_day1.csv.gz"
PEERS = ("Darts", "NeuralForecast")
SEEDS = (0, 1, 2)
OUR_EPOCHS = (2, 4, 6, 8, 12)


def ablation(args: argparse.Namespace, scratch: Path) -> None:
    file = scratch / "10000.csv"
    with gzip.open(args.data / VESSEL, "rb") as lines:
        file.write_bytes(b"".join(islice(lines, 10_001)))
    ours = measure(*CUTTERHEAD, "study", "ablation", file, "--set", "seeds=1", "--out", scratch)
    metrics = json.loads((scratch / "result.json").read_text())["tables"]["metrics"]
    our_mae = min(row["mae"] for row in metrics if row["model"] in ("Loss_u", "Loss_r", "PALF"))
    save_rows(read(scratch, file), "production", scratch / "rows.npz")
    seconds, maes = zip(*rival(sys.executable, "stock", scratch / "rows.npz", 0)[0], strict=True)
    print_table(
        ["Ablation on 10,000 rows", "Seconds", "Best MAE (m³/h)"],
        [
            ["Three stock PyTorch fits", sum(seconds), min(maes)],
            ["cutterhead study ablation", ours.seconds, our_mae],
            ["Stock over ours", sum(seconds) / ours.seconds, min(maes) / our_mae],
        ],
    )


def peers(args: argparse.Namespace, scratch: Path) -> None:
    prepare_worker(["analytics.models.training"])
    rows = []
    for file, target in ((VESSEL, "concentration"), ("process/sru.txt", "column 7")):
        log, saved = read(scratch, args.data / file), scratch / "rows.npz"
        save_rows(log, target, saved)
        ours = median_curve([our_curve(log, saved, seed) for seed in SEEDS])
        for peer in PEERS:
            theirs = median_curve(rival(args.peers, peer, saved, *SEEDS))
            bests = [min(mae for _, mae in curve) for curve in (ours, theirs)]
            times = [next(t for t, mae in curve if mae <= max(bests)) for curve in (ours, theirs)]
            rows.append([Path(file).name, peer, *bests, *times, times[1] / times[0]])
    headings = ["Our best MAE", "Its best MAE", "Our CPU s to the higher", "Its CPU s", "Ratio"]
    print_table(["Log", "Peer", *headings], rows)


def workers(args: argparse.Namespace, scratch: Path) -> None:
    one, two = (portal_seconds(args.data / VESSEL, count) for count in (1, 2))
    rows = [["One", one], ["Two", two], ["Ratio", one / two]]
    print_table(["Celery workers", "Seconds for data-efficiency"], rows)


def portal_seconds(file: Path, workers: int) -> float:
    with tempfile.TemporaryDirectory() as name, OneMachine(Path(name), workers=workers) as portal:
        visitor = Visitor(portal.url).sign_up(portal.setup_link, "engineer").start_project()
        log = visitor.upload(gzip.decompress(file.read_bytes())).log

        def study(kind: str, **options: int) -> None:
            run = visitor.run(log, kind, **options)
            wait_until(portal.idle, kind)
            assert b"verdict" in visitor.get(f"/runs/{run}/")

        wait_until(portal.idle, "the log and its automatic studies")
        study("pca-lstm", epochs=1, seeds=4)  # until the workers are warm; no fit is shared
        return best_seconds(lambda: study("data-efficiency"), repeats=1)


def save_rows(log: Log, target: str, path: Path) -> None:
    """Rivals get the very inputs that our studies choose, clean and derive, at no charge."""
    study, data = get_study("pca-lstm"), StudyData(log)
    (choose,) = study.plan(data, study.options(target=target, train_fraction=0.8), {}).values()
    cleaning = Choice.model_validate(choose.run(data, silent).values).cleaning
    values, cut = measured(log, target), round(0.8 * len(log))
    physics = values if missing_for_physics(log) else flow_times_concentration(log) / 100
    np.savez(path, inputs=cleaning.apply(log), target=values, physics=physics, cut=cut)


def rival(python: str, name: str, rows: Path, *seeds: int) -> list[list[list[float]]]:
    return list(json.loads(measure(python, RIVALS, name, rows, *seeds).output.splitlines()[-1]))


def our_curve(log: Log, rows: Path, seed: int) -> list[list[float]]:
    """Our rate is annealed over a set number of epochs, so each point is a whole fit."""
    stored, split, segments = np.load(rows), time_split(len(log), 0.8, 20), log.segments()
    inputs, target = stored["inputs"], stored["target"]
    examples = Examples(inputs, target, segments, split.train_rows, split.validation_rows)
    curve = []
    for epochs in OUR_EPOCHS:
        started = time.process_time()
        trained = Lstm(epochs=epochs, **DEPLOYABLE_LSTM).fit(examples, seed)
        seconds = time.process_time() - started
        estimate = trained.predict(inputs, segments, split.test_rows)
        curve.append([seconds, score(target[split.test_rows], estimate).mae])
    return curve


def median_curve(curves: list[list[list[float]]]) -> list[tuple[float, float]]:
    return [tuple(map(median, zip(*points, strict=True))) for points in zip(*curves, strict=True)]


PARTS = {part.__name__: part for part in (ablation, peers, workers)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--peers", default=sys.executable, metavar="PYTHON")
    arguments = parser.parse_args()
    for name in arguments.parts:
        with tempfile.TemporaryDirectory() as folder:
            PARTS[name](arguments, Path(folder))
