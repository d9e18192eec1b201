import io
import json
from datetime import date, datetime, time
from functools import reduce
from operator import xor
from pathlib import Path

import pandas as pd
import pytest
import xlsxwriter

from analytics.errors import InputError
from analytics.logs.log import Period


def workbook(sheets, corner=(0, 0)):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"default_date_format": "yyyy-mm-dd hh:mm:ss"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(corner[0] + number, corner[1], row)
    return content.getvalue()


def day(number):
    return [["Time", "a", "b"], *([datetime(2026, 3, number, 0, n), n, 1.5] for n in range(3))]


def test_sheets_with_the_same_columns_are_joined_and_the_others_named(read):
    content = workbook({"Cover": [["Total", 5]], "Mon": day(16), "Empty": [], "Tue": day(17)})
    result = read(content)
    assert result.table["a"] == [0, 1, 2, 0, 1, 2]
    assert result.file.notes == ['Sheets not read: "Cover", "Empty".']
    assert read(content, sheet="Tue").times[0] == "2026-03-17T00:00:00"
    with pytest.raises(InputError, match='no sheet "Wed"'):
        read(content, sheet="Wed")


def test_a_table_anywhere_on_a_sheet_keeps_its_row_numbers(read):
    rows = [*day(16), [datetime(2026, 3, 16, 0, 5), "Bad", 1.025]]
    result = read(workbook({"Log": rows}, corner=(3, 2)))
    assert (result.file.header_line, result.problems) == (4, [("a", 1, [8])])


def test_true_numbers_stay_themselves_among_text_with_decimal_commas(read):
    assert read(workbook({"Log": [["a"], ["1,5"], [1.025], ["2,25"]]})).table == {
        "a": [1.5, 1.025, 2.25]
    }


def test_a_sheet_with_date_and_time_apart(read):
    rows = [["Date", "Time", "a"], *([date(2026, 3, 16), time(6, n), n] for n in range(2))]
    assert read(workbook({"Log": rows})).times == ["2026-03-16T06:00:00", "2026-03-16T06:01:00"]


def test_an_old_xls_workbook(read):
    result = read(Path(__file__).with_name("two_rows.xls.gz"))
    assert result.table == {"Depth (m)": [12.5, 13]}
    assert result.times == ["2026-03-16T00:00:00", "2026-03-16T00:00:08"]


def test_one_far_cell_is_refused_before_the_sheet_is_loaded(read):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", 1)
        sheet.write("XFD1048576", 1)
    with pytest.raises(InputError, match=r"row 1,048,576.*limit of 30,000,000 cells"):
        read(content.getvalue())


def test_far_formatting_is_no_reason_to_refuse(read):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["a", 1, 2])
        sheet.write_blank("XFD1048576", None, book.add_format({"bold": True}))
    assert read(content.getvalue()).table == {"a": [1, 2]}


def test_parquet_from_pandas_with_its_index_zone_and_types(read):
    index = pd.date_range("2026-03-16", periods=2, freq="8s", tz="Asia/Shanghai")
    frame = pd.DataFrame(
        {"a": [1, 2], "on": [True, False], "b": [0.1, None], "c": ["x", "y"]}, index
    )
    result = read(frame.to_parquet())
    assert result.table == {"a": [1, 2], "on": [1, 0], "b": [0.1, None]}
    assert result.times == [stamp.isoformat() for stamp in index]


def test_the_row_index_of_a_parquet_file_is_no_channel(read):
    assert read(pd.DataFrame({"a": [1.5, 2, 3]}, [3, 5, 9]).to_parquet()).log.names == ["a"]


def test_a_long_export_becomes_channels_whatever_its_order(read):
    rows = ["A;0;1,5;m;192", "A;8;2,5;m;0", "B;0;7;bar;192", "B;8;8;bar;192"]
    result = read("Tag;Time;Value;Unit;Quality\n" + "\n".join(rows))
    assert result.table == {"A": [1.5, None], "B": [7, 8]}
    assert [channel.unit for channel in result.log.channels] == ["m", "bar"]
    assert result.problems == [("Value", 1, [3])]


def test_a_long_export_is_known_without_headings(read):
    rows = [f"2026-03-16 00:00:0{n},{tag},{n}\n" for n in range(3) for tag in "AB"]
    assert read("".join(rows)).table == {"A": [0, 1, 2], "B": [0, 1, 2]}


def test_a_status_beside_one_channel_is_no_long_export(read):
    assert read("time,value,state\n0,1,idle\n1,2,work\n2,3,idle\n").table == {"value": [1, 2, 3]}


def test_a_name_beside_several_channels_is_no_tag(read):
    assert read("time,Name,Value,Flow\n0,Athena,1,5\n1,Athena,2,6\n").log.names == ["Value", "Flow"]


def test_a_long_export_without_names_is_refused_for_that(read):
    with pytest.raises(InputError, match='no row names its channel under "Tag"'):
        read("time,Tag,Value\n0,,1.5\n0,,2.5\n1,,3.5\n")


def test_rows_of_several_machines_are_never_interleaved(read):
    rows = [f"{n},{pump},300,7\n" for n in range(3) for pump in ("fore", "aft")]
    with pytest.raises(InputError, match='a row for each "Pump" and time'):
        read("time,Pump,rpm,bar\n" + "".join(rows))


def test_alarms_with_their_values_are_no_long_export(read):
    rows = [f"{n},PT{n},Pressure high,2,7.5\n" for n in range(3)]
    with pytest.raises(InputError, match="alarms or events"):
        read("time,Tag,Description,Priority,Value\n" + "".join(rows))


def test_tags_that_are_stamped_one_by_one_share_a_row(read):
    rows = [f"{8 * n + k / 10},{tag},{n}\n" for n in range(4) for k, tag in enumerate("ABC")]
    result = read("time,tag,value\n" + "".join(rows))
    assert (result.times, result.table["C"]) == ([0, 8, 16, 24], [0, 1, 2, 3])


def test_on_and_off_among_a_long_exports_values(read):
    result = read("time,tag,value\n0,A,1.5\n0,B,true\n8,A,2\n8,B,false\n")
    assert result.table == {"A": [1.5, 2], "B": [1, 0]}


def dqm(*messages):
    return json.dumps({"DQM_Data": {"messages": list(messages)}})


def work(second, **fields):
    return {"work_event": {"msg_time": f"2026-03-16 07:00:{second:02}", "comment": " ", **fields}}


DELAY = {
    "non_eff_event": {
        "msg_start_time": "2026-03-16 08:00:00",
        "msg_end_time": "2026-03-16 08:30:00",
        "function_code": "AGV   ",
        "comment": "Anchors  ",
    }
}


def test_dqm_work_events_are_rows_and_delays_are_kept(read):
    result = read(dqm(work(0, ch_depth="53.4 "), DELAY, work(10, ch_depth=54, vacuum=-14.7)))
    assert result.table == {"ch_depth": [53.4, 54], "vacuum": [None, -14.7]}
    assert [channel.unit for channel in result.log.channels] == ["ft", ""]
    start = pd.Timestamp("2026-03-16 08:00Z").timestamp()
    assert result.log.delays == (Period(start=start, end=start + 1800, code="AGV", note="Anchors"),)


def test_dqm_delays_may_come_in_a_file_of_their_own_and_count_once(read):
    stored = read(dqm(work(0, ch_depth=1)), dqm(DELAY))
    assert len(read(stored.path, dqm(DELAY)).log.delays) == 1
    with pytest.raises(InputError, match="delay events, but no readings"):
        read(dqm(DELAY))


def test_in_dqm_sent_line_by_line_a_broken_line_costs_only_itself(read):
    lines = [dqm(work(n, ch_depth=n)) for n in range(4)]
    result = read("\n".join([lines[0][30:], lines[1], lines[2][:50], lines[3]]))
    assert (result.table["ch_depth"], result.problems) == ([1, 3], [(None, 2, [1, 3])])


def test_broken_json_is_refused_with_its_place(read):
    with pytest.raises(InputError, match="line 2, column 1: the JSON is broken"):
        read('{"DQM_Data":\n}')


def sentence(body):
    return f"${body}*{reduce(xor, body.encode()):02X}\n"


def test_nmea_rows_are_timed_by_zda_and_checked(read):
    lines = []
    for second in range(3):
        lines.append(sentence(f"GPZDA,00000{second}.00,07,08,2014,,"))
        lines += [sentence(f"PSXN,23,1.0,2.0,236.0,{second}.{half}") for half in (0, 5)]
    lines.append(sentence("PSXN,23,1.0,2.0,236.0,9.0").replace("9.0", "8.0"))
    result = read("".join(f"2017-11-04T05:12:19Z {line}" for line in lines))
    assert result.times[:2] == ["2014-08-07T00:00:00.000+00:00", "2014-08-07T00:00:00.500+00:00"]
    assert result.table["heave"] == (result.log.time - result.log.time[0]).tolist()
    assert result.problems == [(None, 1, [10])]


def test_nmea_without_a_clock_is_a_sequence_of_rows(read):
    result = read(sentence("PSXN,23,1.0,2.0,236.0,-0.5") * 2)
    assert (result.times, result.table["heave"]) == ([1, 2], [-0.5, -0.5])
