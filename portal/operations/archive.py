"""A backup is one zip file: manifest.json, tables/NAME.jsonl, and files/NAME."""

from datetime import datetime

from pydantic import BaseModel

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


def table_entry(name: str) -> str:
    return f"tables/{name}.jsonl"
