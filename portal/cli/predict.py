"""`cutterhead predict`: run a saved model on a log."""

import argparse
import tempfile
from pathlib import Path

from analytics.errors import InputError
from analytics.models.archive import MAX_UNPACKED_BYTES
from analytics.models.predictor import load_predictor
from analytics.results.tables import frame_csv
from analytics.results.words import counted, listed
from portal.cli.log_arguments import add_log_arguments, load_log, naming, refuse_to_overwrite
from portal.cli.progress_bar import progress_bar, step


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", type=Path, help="a study's model.zip")
    parser.add_argument("files", metavar="FILE", nargs="+", type=Path, help="the files of the log")
    parser.add_argument("--out", metavar="TABLE.csv", type=Path, required=True)
    add_log_arguments(parser)


def run(args: argparse.Namespace) -> None:
    refuse_to_overwrite(args.out, [args.model, *args.files])
    content = read_model(args.model)
    with naming(args.model):
        predictor = load_predictor(content)
    with tempfile.TemporaryDirectory() as scratch:
        log = load_log(args.files, args, Path(scratch))
        with naming(*args.files), progress_bar("Predicting") as progress:
            table = predictor.predict(log, progress)
    args.out.parent.mkdir(parents=True, exist_ok=True)
    with step("Writing"):
        args.out.write_bytes(frame_csv(table))
    print(f"Wrote {counted(len(table), 'row')} of {listed(list(table.columns), 12)} to {args.out}")


def read_model(path: Path) -> bytes:
    if path.stat().st_size > MAX_UNPACKED_BYTES:
        raise InputError(f"{path.name}: a model file is at most {MAX_UNPACKED_BYTES // 2**20} MB.")
    return path.read_bytes()
