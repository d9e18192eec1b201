import os
import re
import subprocess
import sys

import pandas as pd
import pytest

from analytics.logs import store
from portal.cli import main

LOG = """Tijd;Vacuum (bar);"=1+1";AI_12
14/03/2026 00:00:08;-9999;;1,2
14/03/2026 00:00:00;0,5;Bad;1,1
14/03/2026 00:00:16;0,6;3;1,3
"""


@pytest.fixture
def log(tmp_path):
    path = tmp_path / "log.csv"
    path.write_text(LOG)
    return path


def read(*arguments):
    return main(["read", *map(str, arguments)])


def test_the_table_has_time_first_then_the_files_own_values_and_no_formula(log, tmp_path):
    assert read(log, "--out", tmp_path / "new" / "table.csv") == 0
    assert (tmp_path / "new" / "table.csv").read_text().splitlines() == [
        "time,Vacuum (bar),'=1+1,AI_12",
        "2026-03-14T00:00:00,0.5,,1.1",
        "2026-03-14T00:00:08,-9999,,1.2",
        "2026-03-14T00:00:16,0.6,3,1.3",
    ]
    assert [path.name for path in (tmp_path / "new").iterdir()] == ["table.csv"]


def test_a_reader_that_has_seen_enough_gets_no_complaint(log):
    closed, pipe = os.pipe()
    os.close(closed)
    command = [sys.executable, "-m", "portal.cli", "read", log]
    ended = subprocess.run(command, stdout=pipe, stderr=subprocess.PIPE)
    os.close(pipe)
    assert (ended.returncode, ended.stderr) == (141, b"")


def test_a_terminal_is_told_each_step_and_a_pipe_none(log, tmp_path, capsys, monkeypatch):
    read(log, "--out", tmp_path / "table.csv")
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    read(log, "--out", tmp_path / "table.csv")
    assert re.search("Reading.*Recognising.*Writing", capsys.readouterr().err, re.DOTALL)


def test_its_own_table_reads_back_the_same(log, tmp_path, monkeypatch):
    monkeypatch.setattr(store, "GROUP_ROWS", 1)
    read(log, "--out", tmp_path / "table.csv")
    read(log, "--out", tmp_path / "first.parquet")
    read(tmp_path / "table.csv", "--out", tmp_path / "second.parquet")
    first, second = (pd.read_parquet(tmp_path / f"{name}.parquet") for name in ("first", "second"))
    pd.testing.assert_frame_equal(first, second)


def test_it_prints_what_it_understood_with_the_corrections(log, capsys):
    read(log, "--role", "AI_12=mixture_density", "--time-zone", "Asia/Shanghai")
    printed = capsys.readouterr().out
    assert printed.startswith("3 rows of 3 channels, from 2026-03-14T00:00:00+08:00")
    assert '1 cell of "=1+1": not a number, such as "Bad" (line 3).' in printed
    assert printed.splitlines()[-1].split() == ["AI_12", "t/m³", "mixture_density"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--time-zone", "Mars"], '--time-zone "Mars": must be a time zone'),
        (["--header-line", "x"], '--header-line "x"'),
        (["--role", "AI_13=vacuum"], 'Did you mean: "AI_12"'),
        (["--role", "AI_12"], 'has no "="'),
        (["--sign", "vacuum=2"], '--sign "2"'),
        (["--out", "table.xlsx"], ".csv or a .parquet"),
        (["missing.csv"], "missing.csv cannot be opened"),
    ],
)
def test_bad_input_is_one_message_and_status_two(log, capsys, arguments, cause):
    assert read(log, *arguments) == 2
    assert cause in capsys.readouterr().err


def test_an_input_is_never_overwritten(log):
    assert read(log, "--out", log) == 2
    assert log.read_text() == LOG
