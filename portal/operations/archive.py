"""A backup is one zip file: manifest.json, tables/NAME.jsonl, and files/NAME."""

from dataclasses import dataclass
from datetime import datetime
from typing import IO, cast

from pydantic import BaseModel
from tqdm.utils import CallbackIOWrapper

from analytics.progress import Progress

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


@dataclass
class Meter:
    """Progress by the bytes read, since one log may be most of a backup."""

    progress: Progress
    stage: str
    total: int
    done: int = 0

    def watching(self, stream: IO[bytes]) -> IO[bytes]:
        return cast(IO[bytes], CallbackIOWrapper(self._advance, stream))

    def _advance(self, count: int) -> None:
        self.done += count
        self.progress(self.done / max(self.total, 1), self.stage)


def table_entry(name: str) -> str:
    return f"tables/{name}.jsonl"
