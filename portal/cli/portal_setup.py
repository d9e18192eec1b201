"""What the commands that work on a portal's data have in common."""

import argparse
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import django
from django.core.exceptions import ImproperlyConfigured

from analytics.errors import InputError
from portal.outages import DATABASE_ERRORS, S3_ERRORS


def add_data_dir(parser: argparse.ArgumentParser) -> None:
    meaning = "where the database and files are kept; default: your user's data folder"
    parser.add_argument("--data-dir", metavar="DIR", type=Path, help=meaning)


def set_up_django(args: argparse.Namespace) -> None:
    """Through the environment, so that worker processes find the same settings."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "portal.settings"
    if args.data_dir:
        os.environ["CUTTERHEAD_DATA_DIR"] = str(args.data_dir.expanduser().resolve())
    try:
        django.setup()
    except ImproperlyConfigured as error:
        raise InputError(str(error)) from None


@contextmanager
def naming_outages() -> Iterator[None]:
    try:
        yield
    except DATABASE_ERRORS as error:
        raise InputError(f"Cannot use the database: {error}") from None
    except S3_ERRORS as error:
        raise InputError(f"Cannot use CUTTERHEAD_S3_BUCKET: {error}") from None
