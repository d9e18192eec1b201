"""Real files, against what their sources say of them and against pandas."""

import numpy as np
import pandas as pd
import pytest

from analytics.errors import InputError


@pytest.mark.parametrize(
    ("pattern", "rows", "channels", "first_time"),
    [
        ("formats/wincc_long.csv", 439, 47, "2025-11-10T00:00:57"),
        ("formats/campbell_toa5.dat", 18000, 10, "2023-08-01T15:00:00.200"),
        ("formats/plant_workbook.xlsx", 50, 91, "2014-02-06T16:16:48"),
        ("formats/quoted_decimal_commas.csv", 1000, 23, 1),
        ("formats/dqm_pipeline.json", 1, 10, "2021-11-28T07:46:07+00:00"),
        ("motion/ship_seapath.nmea", 1632, 8, "2014-08-06T23:59:59.920+00:00"),
        ("motion/spotter_FLT.csv", 24523, 3, "2024-09-23T14:54:24.400+00:00"),
        ("motion/waverider/*.raw", 13820, 4, 1),
        ("process/sru.txt", 10081, 7, 1),
        ("process/gt_*.csv", 36733, 11, 1),
        ("process/thickener_*.csv", 5605, 37, "2018-05-30T12:32:09.189"),
        ("simulated/vessel_b.csv.gz", 54000, 25, "2026-05-11T06:00:00.000"),
    ],
)
def test_shape_and_start(read, shared_data, pattern, rows, channels, first_time):
    result = read(*sorted(shared_data.glob(pattern)))
    assert (len(result.log), len(result.log.names), result.times[0]) == (rows, channels, first_time)


def test_every_value_is_the_files_own(read, shared_data):
    path = shared_data / "simulated/vessel_a_day1.csv.gz"
    log, frame = read(path).log, pd.read_csv(path, index_col=0)
    assert log.names == list(frame)
    np.testing.assert_array_equal(np.array([log.columns[name] for name in frame]).T, frame)


def test_cells_with_several_commas_are_reported(read, shared_data):
    result = read(shared_data / "formats/quoted_decimal_commas.csv")
    assert (result.table["% Iron Feed"][0], result.table["Amina Flow"][0]) == (55.2, 557.434)
    cells = pd.read_csv(shared_data / "formats/quoted_decimal_commas.csv", dtype=str).stack()
    assert sum(p.count for p in result.file.problems) == (cells.str.count(",") > 1).sum()


def test_invalid_wincc_values_are_missing(read, shared_data):
    reading = read(shared_data / "formats/wincc_long.csv").reading
    assert sum(channel.missing for channel in reading.channels) == 908


def test_an_alarm_list_is_called_one(read, shared_data):
    with pytest.raises(InputError, match="no sensor data"):
        read(shared_data / "formats/alarms_gbk.csv")
