"""The name of a log that nobody has named."""

import re
from itertools import takewhile
from pathlib import PurePosixPath

from portal.datasets.models import Dataset, SourceFile


def log_name(file_name: str) -> str:
    return PurePosixPath(re.sub(r"\.(gz|bz2|xz|zst)$", "", file_name)).stem


def name_after_both(dataset: Dataset, added: SourceFile) -> None:
    """A log that holds "heron_day1" and "heron_day2" is better called "heron"."""
    first, name = dataset.files.earliest("pk"), log_name(added.name)
    if dataset.name != log_name(first.name) or dataset.name == name:
        return
    pairs = zip(*(re.split(r"([-_ .])", each) for each in (dataset.name, name)), strict=False)
    shared = "".join(word for word, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
    # A year or a month that they share would not hold for the files to come.
    if shared := re.sub(r"(^|[-_ .])\d{4}.*", "", shared).rstrip("-_ ."):
        dataset.name = shared
        dataset.save(update_fields=["name"])
