"""Any log, written in any supported form, reads back equal."""

import gzip
import io
import json
import zipfile
from unittest.mock import patch

import numpy as np
import pandas as pd
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st

from analytics.logs import store
from analytics.logs.reading.formats import delimited

NAMES = ["Flow (m³/h)", "Depth, port", 'Pipe 24"', "AI_0417", "11", "Größe", "a;b", "Pump 1 speed"]
CHINESE = ["桥架深度(m)", "1#泥泵转速(rpm)", "流速(m/s)"]
STAMP_FORMS = [
    "%Y-%m-%dT%H:%M:%S.%f",
    "%d/%m/%Y %H:%M:%S.%f",
    "%m/%d/%Y %I:%M:%S.%f %p",
    "%d.%m.%Y %H:%M:%S.%f",
    "%d %b %Y %H:%M:%S.%f",
]


@st.composite
def logs(draw, names=NAMES):
    """From the 13th of a month on, so that the order of a date is never in doubt."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    rows = draw(st.integers(2, 150))
    columns = [names[0], *draw(st.lists(st.sampled_from(names[1:]), unique=True))]
    values = random.normal(size=(rows, len(columns))) * 10.0 ** random.integers(-2, 6, len(columns))
    values = values.round(draw(st.sampled_from([0, 2, 3, 6])))
    values[1:][random.random(values[1:].shape) < draw(st.sampled_from([0, 0.1]))] = np.nan
    values[0] = 0.5
    steps = draw(st.sampled_from([200, 600, 8000, 60_000])) * random.choice([1, 1, 1, 1, 7], rows)
    start = pd.Timestamp(2026, draw(st.integers(1, 12)), 13, draw(st.sampled_from([0, 11, 23])), 58)
    index = pd.Index(start + pd.to_timedelta(np.cumsum(steps), "ms"), name="Time")
    return pd.DataFrame(values, index, columns)


def assert_reads_as(result, frame):
    assert sorted(result.log.names) == sorted(frame)
    seconds = (frame.index - pd.Timestamp(0)).total_seconds()
    np.testing.assert_allclose(result.log.time, seconds, rtol=0, atol=1e-6)
    for name in frame:
        np.testing.assert_array_equal(result.log.columns[name], frame[name])


def with_clock(frame, form):
    frame, stamps = frame.reset_index(drop=True), frame.index
    if form == "epoch":
        frame.insert(0, "Time", (stamps - pd.Timestamp(0)).total_seconds())
    elif form == "serial":
        frame.insert(0, "Time", (stamps - pd.Timestamp(1899, 12, 30)) / pd.Timedelta(days=1))
    elif form == "apart":
        frame.insert(0, "Time", stamps.strftime("%H:%M:%S.%f"))
        frame.insert(0, "Date", stamps.strftime("%d-%m-%Y"))
    else:
        frame.insert(0, "Time", stamps.strftime(form))
    return frame


def packed(content, packing):
    if packing != "zip":
        return gzip.compress(content) if packing == "gz" else content
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("logs/day.csv", content)
    return buffer.getvalue()


@settings(max_examples=150)
@given(st.data())
def test_delimited_text(read, data):
    def one_of(*choices):
        return data.draw(st.sampled_from(choices))

    names, encoding = one_of(
        (NAMES, "utf-8"), (NAMES, "utf-16"), (NAMES, "cp1252"), (CHINESE, "gbk"), (CHINESE, "utf-8")
    )
    frame = data.draw(logs(names))
    table = with_clock(frame, one_of(*STAMP_FORMS, "epoch", "serial", "apart"))
    text = table.iloc[:: one_of(1, -1), :: one_of(1, -1)].to_csv(
        index=False,
        sep=one_of(",", ";", "\t"),
        decimal=one_of(".", ","),
        na_rep=one_of("", "NaN", "#N/A"),
        lineterminator=one_of("\n", "\r\n"),
    )
    text = one_of("", "Log of the dredger\n\n", "Rate,8\n") + text + one_of("", "\n\n", "End\n")
    # Tiny chunks and row groups put a boundary everywhere.
    with (
        patch.multiple(delimited, CHUNK_CHARACTERS=200, HEAD_CHARACTERS=1),
        patch.object(store, "GROUP_ROWS", 16),
    ):
        result = read(packed(text.encode(encoding), one_of("", "gz", "zip")))
    assert_reads_as(result, frame)


@settings(max_examples=25)
@given(logs())
def test_aligned_text(read, frame):
    table = with_clock(frame, "%Y-%m-%d %H:%M:%S.%f").rename(columns={'Pipe 24"': "Pipe"})
    text = table.to_string(index=False, float_format=repr, col_space=24).replace("np.float64", "")
    text = text.replace("(m³/h)", "[m³/h]").replace("(", " ").replace(")", " ")
    expected = frame.rename(columns={'Pipe 24"': "Pipe", "Flow (m³/h)": "Flow [m³/h]"})
    assert_reads_as(read(text), expected)


@settings(max_examples=25)
@given(logs(), st.sampled_from(["xlsx", "parquet"]))
def test_workbooks_and_parquet(read, frame, form):
    content = io.BytesIO()
    frame.to_parquet(content) if form == "parquet" else frame.to_excel(content, engine="xlsxwriter")
    assert_reads_as(read(content.getvalue()), frame)


@settings(max_examples=25)
@given(logs(), st.booleans())
def test_long_exports(read, frame, by_tag):
    long = frame.reset_index().melt("Time", var_name="Tag", value_name="Value")
    long = long if by_tag else long.sort_values("Time", kind="stable")
    with patch.object(store, "GROUP_ROWS", 16):
        assert_reads_as(read(long.to_csv(index=False, sep=";", decimal=",")), frame)


@settings(max_examples=15)
@given(logs(["slurry_density", "ch_depth", "vacuum"]))
def test_dqm(read, frame):
    events = [{"msg_time": str(time), **row.dropna()} for time, row in frame.iterrows()]
    content = {"DQM_Data": {"messages": [{"work_event": event} for event in events]}}
    assert_reads_as(read(json.dumps(content)), frame)


@settings(max_examples=15)
@given(logs(["roll", "pitch", "heading", "heave"]), st.sampled_from(["PSXN", "PASHR"]))
def test_nmea(read, frame, talker):
    forms = {
        "PSXN": "PSXN,23,{roll},{pitch},{heading},{heave}",
        "PASHR": "PASHR,000000.00,{heading},T,{roll},{pitch},{heave},0.1,0.1,0.1,1,0",
    }
    lines = []
    for time, row in frame.iterrows():
        fields = dict.fromkeys(["roll", "pitch", "heading", "heave"], "") | dict(row.dropna())
        lines += [f"$GPZDA,{time:%H%M%S.%f,%d,%m,%Y},,", "$" + forms[talker].format(**fields)]
    assert_reads_as(read("\r\n".join(lines)), frame)


@settings(max_examples=15)
@given(logs())
def test_old_workbooks(read, frame):
    book, content = xlwt.Workbook(), io.BytesIO()
    sheet, dated = book.add_sheet("Log"), xlwt.easyxf(num_format_str="yyyy-mm-dd hh:mm:ss")
    for column, name in enumerate(["Time", *frame]):
        sheet.write(0, column, name)
    # xlwt drops the fractions of a second from a date, but not from its serial number.
    for line, (serial, *values) in enumerate(with_clock(frame, "serial").to_numpy().tolist(), 1):
        sheet.write(line, 0, serial, dated)
        for column, value in enumerate(values, 1):
            sheet.write(line, column, None if np.isnan(value) else value)
    book.save(content)
    assert_reads_as(read(content.getvalue()), frame)


@settings(max_examples=30)
@given(logs(), st.data())
def test_any_split_into_shuffled_overlapping_files_is_the_same_log(read, frame, data):
    cut = data.draw(st.integers(1, len(frame) - 1))
    pieces = [
        frame[: cut + data.draw(st.integers(0, 5))],
        frame[cut:].sample(frac=1, random_state=0),
    ]
    with patch.object(store, "GROUP_ROWS", 16):
        whole = read(frame.to_csv())
        appended = read(read(pieces[0].to_csv()).path, pieces[1].to_csv(), pieces[0].to_csv())
    assert_reads_as(appended, frame)
    assert appended.log.data_hash == whole.log.data_hash
