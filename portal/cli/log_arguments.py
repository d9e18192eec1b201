"""The corrections that every command which reads a log takes."""

import argparse
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from analytics.errors import InputError
from analytics.logs.channels.understand import Correction, understand
from analytics.logs.facts import Facts
from analytics.logs.log import Log
from analytics.logs.reading import Reading, ReadOptions, read_files
from analytics.logs.store import open_log
from portal.cli.progress_bar import progress_bar, step
from portal.cli.terminal import warn

CHANNEL_CORRECTIONS = {
    "role": 'A channel\'s role, such as "AI_12=vacuum"; nothing after the = takes its role away.',
    "unit": 'A channel\'s unit, such as "vacuum=inHg".',
    "sign": "-1 for a vacuum or a depth that is logged as negative, else 1.",
}
PROBLEMS_SHOWN = 5


def add_log_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("corrections", "Each is worked out unless it is given.")
    for name, field in ReadOptions.model_json_schema()["properties"].items():
        choices = field["anyOf"][0].get("enum")
        group.add_argument(_flag(name), choices=choices, help=field["description"])
    for name, meaning in CHANNEL_CORRECTIONS.items():
        metavar = f"CHANNEL={name.upper()}"
        group.add_argument(_flag(name), metavar=metavar, action="append", default=[], help=meaning)


def load_log(
    files: Sequence[Path], args: argparse.Namespace, folder: Path, facts: Facts | None = None
) -> Log:
    """The understood log, stored in `folder`. What could not be used is told on standard error."""
    path = folder / "log.parquet"
    reading = read_log(files, args, path)
    problems = [f"{f.name}: {problem.sentence}" for f in reading.files for problem in f.problems]
    for sentence in problems[:PROBLEMS_SHOWN]:
        warn(sentence)
    if problems[PROBLEMS_SHOWN:]:
        warn("`cutterhead read` lists the rest of what could not be used.")
    log = open_log(path)
    with step("Recognising the channels"):
        return understand(log, channel_corrections(log, args), facts or Facts())


def read_log(files: Sequence[Path], args: argparse.Namespace, out: Path) -> Reading:
    try:
        options = ReadOptions(**{name: getattr(args, name) for name in ReadOptions.model_fields})
    except ValidationError as invalid:
        raise _refusal(invalid) from None
    with progress_bar("Reading") as progress:
        return read_files(files, out, options, progress)


def channel_corrections(log: Log, args: argparse.Namespace) -> dict[str, Correction]:
    given: dict[str, dict[str, Any]] = {}
    for option in CHANNEL_CORRECTIONS:
        for setting in getattr(args, option):
            name, equals, value = setting.rpartition("=")
            if not equals:
                raise InputError(
                    f'{_flag(option)} takes CHANNEL=VALUE, but "{setting}" has no "=".'
                )
            channel = log.find(name) or understand(log).channel(name)
            if channel.computed_from:
                raise InputError(f'"{name}" is worked out from other channels; correct those.')
            is_sign = option == "sign" and value in ("1", "-1")
            given.setdefault(channel.name, {})[option] = int(value) if is_sign else value.strip()
    try:
        return {name: Correction(**fields) for name, fields in given.items()}
    except ValidationError as invalid:
        raise _refusal(invalid) from None


def refuse_to_overwrite(out: Path, inputs: Sequence[Path]) -> None:
    if out.exists() and any(file.exists() and out.samefile(file) for file in inputs):
        raise InputError(f"{out} is one of the inputs. Name another file with --out.")


@contextmanager
def naming(*files: Path) -> Iterator[None]:
    """Puts the files' names before a refusal that does not know them."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{', '.join(file.name for file in files)}: {error}") from None


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _refusal(invalid: ValidationError) -> InputError:
    error = invalid.errors()[0]
    cause = error["msg"].removeprefix("Value error, ").replace("Input should", "should")
    return InputError(f'{_flag(str(error["loc"][0]))} "{error["input"]}": {cause}.')
