"""A backup is one zip file: manifest.json, tables/NAME.jsonl, and files/NAME."""

from datetime import datetime
from typing import IO, cast

from pydantic import BaseModel
from tqdm.utils import CallbackIOWrapper

from analytics.progress import Meter

BACKUP_FORMAT = 1
MANIFEST = "manifest.json"
FILES = "files/"


class Manifest(BaseModel):
    format: int
    version: str
    made_at: datetime
    migrations: list[tuple[str, str]]
    # Each table's count of rows, and each stored file's size.
    tables: dict[str, int]
    files: dict[str, int]


def metered(stream: IO[bytes], meter: Meter) -> IO[bytes]:
    """Progress goes by the bytes read, since one log may be most of a backup."""
    return cast(IO[bytes], CallbackIOWrapper(meter.advance, stream))


def table_entry(name: str) -> str:
    return f"tables/{name}.jsonl"
