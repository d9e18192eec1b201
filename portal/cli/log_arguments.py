"""The corrections that every command which reads a log takes."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from analytics.logs.channels.understand import understand
from analytics.logs.facts import Facts
from analytics.logs.log import Log
from analytics.logs.reading import ReadOptions, read_files
from analytics.logs.store import open_log


def add_log_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("corrections", "Each is worked out unless it is given.")
    for name, field in ReadOptions.model_fields.items():
        group.add_argument("--" + name.replace("_", "-"), help=field.description)


def load_log(
    files: Sequence[Path], args: argparse.Namespace, folder: Path, facts: Facts | None = None
) -> Log:
    options = ReadOptions(**{name: getattr(args, name) for name in ReadOptions.model_fields})
    read_files(files, folder / "log.parquet", options)
    return understand(open_log(folder / "log.parquet"), facts=facts or Facts())
