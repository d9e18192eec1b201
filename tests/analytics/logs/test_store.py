import pickle

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

from analytics.errors import InputError
from analytics.logs import store
from analytics.logs.clock import Clock
from analytics.logs.log import log_of

VALUES = {"a.b": np.arange(100) / 7, "密度": np.where(np.arange(100) % 9, -9999, np.nan)}
TIME = np.round(1773493500 + np.arange(100) * 0.6, 6)


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "GROUP_ROWS", 16)
    log = log_of(VALUES, TIME, Clock(kind="dates", zone="UTC"))
    table = np.array(list(VALUES.values()))
    blocks = ((TIME[rows], table[:, rows]) for rows in store.row_groups(len(TIME), len(VALUES)))
    description = store.Description(clock=log.clock, channels=log.channels)
    store.write_blocks(blocks, description, tmp_path / "log")
    return tmp_path / "log"


def test_a_stored_log_is_the_same_to_the_last_bit_here_and_in_pandas(path):
    log, frame = store.open_log(path), pd.read_parquet(path)
    np.testing.assert_array_equal(log.time, TIME)
    assert frame["time"][1] == pd.Timestamp("2026-03-14 13:05:00.6Z")
    for name, values in VALUES.items():
        np.testing.assert_array_equal(log.columns[name], values)
        np.testing.assert_array_equal(frame[name], values)


@pytest.mark.parametrize("rows", [slice(0, 1), slice(15, 49), slice(90, 200), slice(5, 5)])
def test_a_row_range_is_that_of_the_whole_column(path, rows):
    np.testing.assert_array_equal(store.read_rows(path, ["a.b"], rows)["a.b"], VALUES["a.b"][rows])


def test_columns_pass_to_another_process_without_their_values(path):
    columns = store.open_log(path).columns
    assert not columns["a.b"].flags.writeable
    assert len(pickle.dumps(columns)) < VALUES["a.b"].nbytes
    assert pickle.loads(pickle.dumps(columns))["a.b"][7] == 1


def test_the_cache_holds_no_more_than_its_bound(path, monkeypatch):
    monkeypatch.setattr(store, "CACHE_BYTES", 1000)
    monkeypatch.setattr(store, "_cache", store.ColumnCache())
    columns = store.open_log(path).columns
    first = columns["a.b"]
    assert columns["a.b"] is first
    columns["密度"]
    assert columns["a.b"] is not first


def test_a_log_from_a_newer_version_is_refused(path):
    newer = store.describe(path).model_copy(update={"version": store.FORMAT_VERSION + 1})
    table = pq.read_table(path)
    pq.write_table(table.replace_schema_metadata({"cutterhead": newer.model_dump_json()}), path)
    with pytest.raises(InputError, match="newer version"):
        store.open_log(path)
