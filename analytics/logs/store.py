"""A log on disk: one Parquet file, `time` first, which any Parquet reader can open."""

import hashlib
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from threading import Lock

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import BaseModel, ValidationError

from analytics.arrays import Array, Floats
from analytics.errors import InputError
from analytics.logs.ahead import map_ahead
from analytics.logs.clock import Clock
from analytics.logs.log import Channel, Log, Period

FORMAT_VERSION = 1
METADATA_KEY = b"cutterhead"
TIME = "time"
# A row group is the least that a row range costs to fetch, and the most that writing holds.
GROUP_CELLS = 8_000_000
GROUP_ROWS = 131_072
CACHE_BYTES = 256 * 2**20

# Times, and their values with one row for each channel.
Block = tuple[Floats, Floats]


class Description(BaseModel):
    """What a stored log says of itself, in the file's metadata."""

    version: int = FORMAT_VERSION
    clock: Clock
    channels: tuple[Channel, ...]
    delays: tuple[Period, ...] = ()
    data_hash: str = ""
    # For appending. The digests of the undated files within, so that none is added twice, and
    # the wall-clock times from which rows were moved an hour on because the clock went back.
    undated_files: tuple[str, ...] = ()
    clock_changes: tuple[float, ...] = ()


def open_log(path: Path) -> Log:
    """Reads the times now, and each column when it is first asked for."""
    description = describe(path)
    if description is None:
        raise InputError(f"{path.name} is not a stored log.")
    positions = {channel.name: at for at, channel in enumerate(description.channels, start=1)}
    columns = StoredColumns(path.resolve(), description.data_hash, positions)
    return Log(
        time=columns.fetch(0),
        clock=description.clock,
        channels=description.channels,
        columns=columns,
        data_hash=description.data_hash,
        delays=description.delays,
    )


def describe(path: Path) -> Description | None:
    """None for a Parquet file that was written by something else."""
    stored = (pq.read_metadata(path).metadata or {}).get(METADATA_KEY)
    if stored is None:
        return None
    try:
        description = Description.model_validate_json(stored)
    except ValidationError:
        description = None
    if description is None or description.version > FORMAT_VERSION:
        raise InputError(f"{path.name} was stored by a newer version of Cutterhead. Please update.")
    return description


def read_rows(path: Path, names: Sequence[str], rows: slice) -> dict[str, Floats]:
    """A range of rows of some channels, at the cost of the row groups that it touches."""
    with _opened(path) as file:
        start, stop, _ = rows.indices(file.metadata.num_rows)
        size = file.metadata.row_group(0).num_rows
        positions = {name: at for at, name in enumerate(file.schema_arrow.names)}
        table = file.read_row_groups(
            range(start // size, -(-stop // size)), [positions[name] for name in names]
        )
    table = table.slice(start % size, max(stop - start, 0))
    return {name: _floats(table[name]) for name in names}


def group_rows(channels: int) -> int:
    return max(1, min(GROUP_ROWS, GROUP_CELLS // max(channels, 1)))


def row_groups(rows: int, channels: int) -> list[slice]:
    size = group_rows(channels)
    return [slice(first, first + size) for first in range(0, rows, size)]


def write_blocks(blocks: Iterable[Block], description: Description, path: Path) -> str:
    """Returns the data hash. Every block but the last has `group_rows` rows."""
    schema = _schema(description)
    meaning = description.model_dump_json(include={"clock", "channels", "delays"})
    digest = hashlib.sha256(meaning.encode())

    def hashed(block: Block) -> pa.RecordBatch:
        time, values = block
        columns = [_stored_time(time, description.clock), *np.ascontiguousarray(values)]
        for column in columns:
            digest.update(column.data)
        return pa.record_batch(columns, schema=schema)

    # Dictionaries would make the file a quarter smaller, and take twice as long to write.
    with pq.ParquetWriter(path, schema, use_dictionary=False, write_statistics=[TIME]) as writer:
        for _ in map_ahead(writer.write_batch, map(hashed, blocks), threads=1):
            pass
        final = description.model_copy(update={"data_hash": digest.hexdigest()})
        writer.add_key_value_metadata({METADATA_KEY: final.model_dump_json()})
    return final.data_hash


def _floats(column: pa.ChunkedArray) -> Floats:
    """A stored column as floats; dates become seconds since 1970."""
    if pa.types.is_timestamp(column.type):
        return np.asarray(column.cast(pa.int64()).to_numpy() / 1e6)
    return np.asarray(column.to_numpy(), dtype=float)


@dataclass(frozen=True)
class StoredColumns(Mapping[str, Floats]):
    """Pickles as its path, so that a log passes cheaply to another process."""

    path: Path
    data_hash: str
    positions: Mapping[str, int]

    def __getitem__(self, name: str) -> Floats:
        return self.fetch(self.positions[name])

    def __contains__(self, name: object) -> bool:
        return name in self.positions

    def __iter__(self) -> Iterator[str]:
        return iter(self.positions)

    def __len__(self) -> int:
        return len(self.positions)

    def fetch(self, position: int) -> Floats:
        return _cache.get((self.data_hash, position), lambda: self._read(position))

    def _read(self, position: int) -> Floats:
        with _opened(self.path) as file:
            return _floats(file.read_column(position))


class ColumnCache:
    """The columns last used, of all logs in this process."""

    def __init__(self) -> None:
        self._columns: OrderedDict[Hashable, Floats] = OrderedDict()
        self._bytes = 0
        self._lock = Lock()

    def get(self, key: Hashable, read: Callable[[], Floats]) -> Floats:
        with self._lock:
            if key in self._columns:
                self._columns.move_to_end(key)
                return self._columns[key]
        values = read()
        values.flags.writeable = False
        with self._lock:
            if self._columns.setdefault(key, values) is values:
                self._bytes += values.nbytes
            while self._bytes > CACHE_BYTES:
                self._bytes -= self._columns.popitem(last=False)[1].nbytes
        return values


_cache = ColumnCache()


def _opened(path: Path) -> closing[pq.ParquetReader]:
    """A ParquetFile would first index every column's name, for each column that is read."""
    status = path.stat()
    footer = _footer(path.resolve(), (status.st_ino, status.st_size, status.st_mtime_ns))
    reader = pq.ParquetReader()
    reader.open(str(path), metadata=footer, pre_buffer=False)
    return closing(reader)


@lru_cache(maxsize=32)
def _footer(path: Path, identity: object) -> pq.FileMetaData:
    """A long log's footer takes longer to parse than a column to read. A month may be 31 logs."""
    return pq.read_metadata(path)


def _schema(description: Description) -> pa.Schema:
    clock = description.clock
    time_type = {
        "dates": pa.timestamp("us", clock.zone),
        "seconds": pa.float64(),
        "rows": pa.int64(),
    }[clock.kind]
    fields = [(TIME, time_type)] + [(c.name, pa.float64()) for c in description.channels]
    return pa.schema([pa.field(name, kind, nullable=False) for name, kind in fields])


def _stored_time(time: Floats, clock: Clock) -> Array:
    if clock.kind == "seconds":
        return np.ascontiguousarray(time, dtype=float)
    return np.asarray(np.rint(time * (1e6 if clock.kind == "dates" else 1)), dtype=np.int64)
