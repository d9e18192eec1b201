"""Whatever the bytes, the reader gives a sound log or an InputError."""

import gzip
import io
import json
import random
import re
import zipfile

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

from analytics.errors import InputError
from analytics.logs.reading import ReadOptions, read_files
from analytics.logs.store import METADATA_KEY, open_log

FRAME = pd.DataFrame(
    {"Flow (m³/h)": np.arange(12) * 1.5, "b": np.arange(12), "state": "ok"},
    pd.date_range("2026-10-25 01:30", periods=12, freq="10min", name="Time"),
)
WORK = {"work_event": {"msg_time": "2026-03-16 07:00:00", "ch_depth": 1.5, "vacuum": "-3"}}
DELAY = {"non_eff_event": {"msg_start_time": "2026-03-16", "msg_end_time": "2026-03-17"}}
TEXTS = [
    FRAME.to_csv(),
    FRAME.to_csv(sep=";", decimal=",", date_format="%d/%m/%y %I:%M %p", quoting=1),
    FRAME.to_csv(date_format="%H:%M:%S"),
    FRAME.to_csv(date_format="%Y-%m-%dT%H:%M:%S+01:00"),
    FRAME.reset_index().to_string(index=False),
    FRAME.to_csv(index=False),
    "title\nDate,Time,a\n,,m\n" + "".join(f"20260314,0:0{n},{n}\n" for n in range(9)),
    "time,a\n" + "".join(f"{1773493500 + n},{n}\n" for n in range(9)),
    "t,a\n" + "".join(f"{n % 5},{n}\n" for n in range(12)),
    "Tag;Time;Value;Validity\n" + "".join(f"{'AB'[n % 2]};{n // 2};1,{n};1\n" for n in range(12)),
    (json.dumps({"DQM_Data": {"messages": [WORK, DELAY]}}) + "\n") * 3,
    "".join(f"$GPZDA,00000{n}.0,07,08,2014,,\n$PSXN,23,1,2,3,{n}\n" for n in range(6)),
]
PIECES = [
    *',;\t "\n\r\0:.-/+{}[]$*=\x1f\ufeff²٣−\\',
    *["", "1e999", "-1e308", "nan", "9" * 30, "0", "60", "time", "Total", "Z", "PM", "\\ud800"],
    *["0001-01-01", "9999-12-31 23:59", "12:", "[" * 2000, "null", "1,234", "时间"],
]
OPTIONS = [
    *[{}] * 8,
    {"time_zone": "Europe/Amsterdam"},
    {"header_line": 0},
    {"header_line": 2},
    {"delimiter": "spaces"},
    {"decimal": "comma"},
    {"encoding": "utf_16"},
    {"time_column": "none"},
    {"time_column": "b", "time_unit": "epoch"},
    {"time_unit": "spreadsheet-date"},
    {"date_order": "year-first"},
]


def damaged_text(text, chance):
    tokens = re.findall(r"\w+|.|\n", text)
    for _ in range(chance.choice([1, 1, 2, 5, 20])):
        at = chance.randrange(len(tokens) + 1)
        move = chance.random()
        if move < 0.7:
            tokens[at : at + chance.randrange(2)] = [chance.choice(PIECES)]
        elif move < 0.8:
            tokens[at:at] = tokens[chance.randrange(len(tokens) + 1) :][:60]
        elif move < 0.9 and tokens:
            old, new = chance.choice(tokens), chance.choice(PIECES[:-5])
            tokens = [new if token == old else token for token in tokens]
        else:
            del tokens[at : at + chance.choice([5, 50, 5000])]
    return "".join(tokens).encode()


def damaged_bytes(content, chance):
    content = bytearray(content)
    for _ in range(chance.choice([1, 3, 10])):
        content[chance.randrange(len(content))] = chance.randrange(256)
    return bytes(content[: chance.choice([None, None, None, len(content) // 2])])


def damaged_sheet(content, chance):
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as book, zipfile.ZipFile(out, "w") as copy:
        for name in book.namelist():
            part = book.read(name)
            copy.writestr(name, damaged_text(part.decode(), chance) if "sheet1" in name else part)
    return out.getvalue()


@pytest.fixture(scope="module")
def binaries(read):
    """With fixed dates inside, so that a seed does the same damage in every run."""
    book = io.BytesIO()
    with pd.ExcelWriter(book, engine="xlsxwriter") as writer:
        writer.book.set_properties({"created": FRAME.index[0].to_pydatetime()})
        FRAME.to_excel(writer)
    stored = read(TEXTS[0]).path.read_bytes()
    return [book.getvalue(), FRAME.to_parquet(), stored, gzip.compress(TEXTS[0].encode(), mtime=0)]


def try_seed(seed, binaries, folder):
    chance = random.Random(seed)
    text = chance.choice(TEXTS)
    files = [folder / str(number) for number in range(chance.choice([1, 1, 2]))]
    for file in files:
        kind = chance.random()
        if kind < 0.8:
            file.write_bytes(damaged_text(text, chance))
        elif kind < 0.85:
            file.write_bytes(damaged_sheet(binaries[0], chance))
        else:
            file.write_bytes(damaged_bytes(chance.choice(binaries), chance))
    try:
        reading = read_files(files, folder / "out", ReadOptions(**chance.choice(OPTIONS)))
    except InputError:
        return
    log = open_log(folder / "out")
    assert np.all(np.diff(log.time) > 0)
    assert len(log.clock.labels(log.time)) == reading.rows > 0
    assert not any(np.isinf(log.columns[name]).any() for name in log.names)
    assert reading.model_validate_json(reading.model_dump_json()) == reading


@pytest.mark.parametrize("seeds", [range(500), pytest.param(range(20_000), marks=pytest.mark.slow)])
def test_only_an_input_error_escapes(seeds, binaries, tmp_path):
    for seed in seeds:
        try:
            try_seed(seed, binaries, tmp_path)
        except Exception as error:
            error.add_note(f"seed {seed}")
            raise


def test_a_stored_log_whose_columns_are_not_those_it_describes_is_damaged(read, tmp_path):
    table = pq.ParquetFile(read("time,a\n0,1\n1,2\n").path)
    renamed = table.read().rename_columns(["time", "b"])
    with pq.ParquetWriter(tmp_path / "log.parquet", renamed.schema) as writer:
        writer.write(renamed)
        writer.add_key_value_metadata({METADATA_KEY: table.metadata.metadata[METADATA_KEY]})
    with pytest.raises(InputError, match="damaged"):
        read_files([tmp_path / "log.parquet"], tmp_path / "out")
