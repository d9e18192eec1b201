"""`cutterhead backup`: everything that the portal holds, in one file."""

import argparse
from pathlib import Path

from analytics.logs.reading.options import size_text
from analytics.results.words import counted
from portal.cli.portal_setup import add_data_dir, naming_outages, set_up_django
from portal.cli.progress_bar import progress_bar


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE.zip", type=Path, help="the backup to write")
    add_data_dir(parser)


def run(args: argparse.Namespace) -> None:
    set_up_django(args)
    from portal.operations.backing_up import back_up

    args.file.parent.mkdir(parents=True, exist_ok=True)
    with naming_outages(), progress_bar("Backing up") as progress:
        manifest = back_up(args.file, progress)
    rows, files = sum(manifest.tables.values()), len(manifest.files)
    size = size_text(args.file.stat().st_size)
    print(f"Wrote {counted(rows, 'row')} and {counted(files, 'file')} to {args.file} ({size}).")
