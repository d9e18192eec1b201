"""`cutterhead restore`: fill an empty portal from a backup."""

import argparse
from pathlib import Path

from portal.cli.portal_setup import add_data_dir, naming_outages, set_up_django
from portal.cli.progress_bar import progress_bar


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE.zip", type=Path, help="what `backup` wrote")
    add_data_dir(parser)


def run(args: argparse.Namespace) -> None:
    set_up_django(args)
    from portal.operations.restoring import restore

    with naming_outages(), progress_bar("Restoring") as progress:
        manifest = restore(args.file, progress)
    print(f"Restored the portal as it was at {manifest.made_at:%Y-%m-%d %H:%M %Z}.")
