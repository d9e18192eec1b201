"""How many processes fit side by side."""

import argparse

import psutil

MOST_WORKERS = 256


def add_workers(parser: argparse.ArgumentParser) -> None:
    cores = psutil.cpu_count(logical=False) or 1
    meaning = "processes that fit; default: one per core"
    parser.add_argument("--workers", type=_count, default=cores, metavar="N", help=meaning)


def _count(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= MOST_WORKERS):
        raise argparse.ArgumentTypeError(f"must be a whole number from 1 to {MOST_WORKERS}")
    return int(text)
