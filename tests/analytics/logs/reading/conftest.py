from dataclasses import dataclass

import numpy as np
import pytest

from analytics.logs.log import Log
from analytics.logs.reading import Limits, Reading, ReadOptions, read_files
from analytics.logs.store import open_log


@dataclass
class Read:
    log: Log
    reading: Reading
    path: object

    @property
    def file(self):
        return self.reading.files[0]

    @property
    def times(self):
        return self.log.clock.labels(self.log.time).tolist()

    @property
    def table(self):
        """Each channel's values, with None where one is missing."""
        columns = {name: self.log.columns[name].tolist() for name in self.log.names}
        return {name: [None if np.isnan(v) else v for v in c] for name, c in columns.items()}

    @property
    def problems(self):
        return [(p.column, p.count, p.lines) for p in self.file.problems]


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Reads files given as text, bytes or paths; keywords are corrections."""

    def read(*contents, limits=None, name="log", **options):
        folder = tmp_path_factory.mktemp("read", numbered=True)
        files = []
        for number, content in enumerate(contents):
            if isinstance(content, str | bytes):
                path = folder / f"{name}{number or ''}.csv"
                path.write_bytes(content.encode() if isinstance(content, str) else content)
                content = path
            files.append(content)
        out = folder / "out.parquet"
        reading = read_files(files, out, ReadOptions(**options), limits=limits or Limits())
        return Read(open_log(out), reading, out)

    return read
