"""The speed and memory of the papers' studies: python -m benchmarks.papers DATA_DIR [PART...]

`ablation`  the whole command, against three stock PyTorch fits
`peers`     one LSTM fit, against Darts and NeuralForecast (name their Python with --peers)
`workers`   data-efficiency on one Celery worker and on two
`memory`    a million rows of 256 channels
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
from analytics.logs.channels.understand import understand
from analytics.logs.clock import Clock
from analytics.logs.log import Channel, Log
from analytics.logs.reading import read_files
from analytics.logs.store import Description, open_log, row_groups, write_blocks
from analytics.models.lstm import Lstm
from analytics.models.model import Examples
from analytics.progress import silent
from analytics.studies.fit import StudyData
from analytics.studies.local import prepare_worker
from analytics.studies.registry import get_study
from analytics.studies.regression.choice import Choice
from analytics.studies.regression.physics import flow_times_concentration, missing_for_physics
from benchmarks.measure import CUTTERHEAD, measure, print_table
from portal.cli.portal_setup import set_up_django

RIVALS = Path(__file__).with_name("lstm_rivals.py")
VESSEL = "simulated/vessel_a_day1.csv.gz"
PEERS = ("Darts", "NeuralForecast")
MILLION = 10**6
SEEDS = (0, 1, 2)
OUR_EPOCHS = (2, 4, 8, 12, Lstm().epochs)


def ablation(args: argparse.Namespace, scratch: Path) -> None:
    file = scratch / "10000.csv"
    with gzip.open(args.data / VESSEL, "rb") as lines:
        file.write_bytes(b"".join(islice(lines, 10_001)))
    ours = measure(*CUTTERHEAD, "study", "ablation", file, "--set", "seeds=1", "--out", scratch)
    metrics = json.loads((scratch / "result.json").read_text())["tables"]["metrics"]
    our_mae = min(row["mae"] for row in metrics if row["model"] in ("Loss_u", "Loss_r", "PALF"))
    save_rows(read(file, scratch), "production", scratch / "rows.npz")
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
        log, saved = read(args.data / file, scratch), scratch / "rows.npz"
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
    from tests.portal.live import LivePortal

    seconds = []
    for count in (1, 2):
        with LivePortal(scratch, "--workers", str(count)) as portal:
            set_up_django(argparse.Namespace(data_dir=portal.data_dir))
            seconds.append(portal_seconds(args.data / VESSEL))
    rows = [["One", seconds[0]], ["Two", seconds[1]], ["Ratio", seconds[0] / seconds[1]]]
    print_table(["Celery workers", "Seconds for data-efficiency"], rows)


def portal_seconds(file: Path) -> float:
    """In a project of its own, which shares no fit with an earlier one."""
    from portal.datasets.building import build_version
    from portal.datasets.logs import create_log
    from portal.datasets.uploads import add_file
    from portal.projects.models import Assignment, Project, Vessel
    from portal.studies.runs import start_run

    project, vessel = Project.objects.create(name="Trial"), Vessel.objects.create(name="A")
    dataset = create_log(Assignment.objects.create(project=project, vessel=vessel), "Day", None)
    with file.open("rb") as stream:
        add_file(dataset, file.name, stream, None)
    version = build_version(dataset)

    def timed(kind: str, **options: int) -> float:
        started = time.perf_counter()
        job = start_run(version, kind, options, None).job
        while job.active:
            time.sleep(0.05)
            job.refresh_from_db()
        assert job.done, job.error
        return time.perf_counter() - started

    timed("ablation", epochs=1)  # until the workers have started
    return timed("data-efficiency")


def memory(args: argparse.Namespace, scratch: Path) -> None:
    """`comparative` is the heaviest study: two of its networks take every channel."""
    rng = np.random.default_rng(0)
    channels = (*(Channel(name=f"x{n}") for n in range(255)), Channel(name="y"))

    def block(rows: slice) -> tuple[np.ndarray, np.ndarray]:
        time = np.arange(MILLION, dtype=float)[rows]
        values = rng.standard_normal((len(channels), len(time)))
        values[-1] += np.tanh(values[:8].sum(axis=0)) * 5
        return time, values.round(1)

    file, description = (
        scratch / "big.parquet",
        Description(clock=Clock(kind="seconds"), channels=channels),
    )
    write_blocks(map(block, row_groups(MILLION, len(channels))), description, file)
    options = "--target", "y", "--set", "seeds=1", "--out", scratch
    run = measure(*CUTTERHEAD, "study", "comparative", file, *options)
    print_table(["Comparative study", "Peak MB of any process"], [["1,000,000 × 256", run.peak_mb]])


def read(file: Path, scratch: Path) -> Log:
    stored = scratch / f"{file.name}.parquet"
    read_files([file], stored)
    return understand(open_log(stored))


def save_rows(log: Log, target: str, path: Path) -> None:
    """Rivals get the very inputs that our studies choose, clean and derive, at no charge."""
    study, data = get_study("pca-lstm"), StudyData(log)
    (choose,) = study.plan(data, study.options(target=target, train_fraction=0.8), {}).values()
    cleaning = Choice.model_validate(choose.run(data, silent).values).cleaning
    values, cut = measured(log, target), round(0.8 * len(log))
    physics = values if missing_for_physics(log) else flow_times_concentration(log) / 100
    np.savez(path, inputs=cleaning.apply(log), target=values, physics=physics, cut=cut)


def rival(python: str, name: str, rows: Path, *seeds: int) -> list[list[list[float]]]:
    return json.loads(measure(python, RIVALS, name, rows, *seeds).output.splitlines()[-1])


def our_curve(log: Log, rows: Path, seed: int) -> list[list[float]]:
    """Our rate is annealed over a set number of epochs, so each point is a whole fit."""
    stored, split, segments = np.load(rows), time_split(len(log), 0.8, 20), log.segments()
    inputs, target = stored["inputs"], stored["target"]
    examples = Examples(inputs, target, segments, split.train_rows, split.validation_rows)
    curve = []
    for epochs in OUR_EPOCHS:
        started = time.process_time()
        trained = Lstm(epochs=epochs).fit(examples, seed)
        seconds = time.process_time() - started
        estimate = trained.predict(inputs, segments, split.test_rows)
        curve.append([seconds, score(target[split.test_rows], estimate).mae])
    return curve


def median_curve(curves: list[list[list[float]]]) -> list[tuple[float, float]]:
    return [tuple(map(median, zip(*points, strict=True))) for points in zip(*curves, strict=True)]


PARTS = {part.__name__: part for part in (ablation, peers, workers, memory)}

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
