"""The `cutterhead` command. A subcommand is a module here with `add_arguments` and `run`."""

import argparse
import gc
import importlib
import io
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NoReturn

from analytics import __version__
from analytics.errors import InputError
from portal.cli.terminal import warn
from portal.stopping import tidy_when_stopped

COMMANDS = {
    "serve": "start the portal and its workers",
    "read": "show what is understood of a log, and convert it",
    "study": "run a study on a log",
    "predict": "run a saved model on a log",
    "backup": "write everything that the portal holds to one file",
    "restore": "fill an empty portal from a backup",
    "password": "print a link with which a user chooses a new password",
}

BAD_INPUT = 2
INTERRUPTED = 130
PIPE_CLOSED = 141


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(suggest_on_error=True, **options)

    def error(self, message: str) -> NoReturn:
        """Without the usage, whose dozen lines would bury the cause."""
        warn(f"{self.prog}: {message}. See `{self.prog} --help`.")
        self.exit(BAD_INPUT)


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A console that cannot show a channel's name must not stop the work.
        sys.stdout.reconfigure(errors="replace")
    try:
        with _without_collection():
            parser = _parser(chosen=arguments[0] if arguments else "")
        args = parser.parse_args(arguments)
        with tidy_when_stopped():
            args.run(args)
        sys.stdout.flush()
    except InputError as error:
        warn(f"cutterhead: {error}")
        return BAD_INPUT
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. What is still buffered must go nowhere.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        warn(f"cutterhead: {place}{error.strerror or error}")
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    return 0


@contextmanager
def _without_collection() -> Iterator[None]:
    """Imports make no garbage, yet looking for it in them, now and at exit, takes 0.1 s."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _parser(chosen: str) -> argparse.ArgumentParser:
    """Only the chosen command is imported, so that none waits for another's libraries."""
    parser = _Parser(
        prog="cutterhead", description="Logs, production and a virtual density gauge for dredgers."
    )
    parser.add_argument("--version", action="version", version=f"Cutterhead {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=f"{purpose.capitalize()}.")
        if name == chosen:
            module = importlib.import_module(f"portal.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser
