import pytest

from analytics.errors import InputError
from analytics.logs.reading import QuestionError
from analytics.logs.reading.formats import delimited

HEADER = "Time,Depth (m),Flow (m³/h)\n"
ROWS = [
    "2026-03-14 00:00:00,12.5,9301.5\n",
    "2026-03-14 00:00:08,-0.25,10405\n",
    "2026-03-14 00:00:16,13,9988.25\n",
]
BODY = "".join(ROWS)
CLEAN = HEADER + BODY
TABLE = {"Depth (m)": [12.5, -0.25, 13], "Flow (m³/h)": [9301.5, 10405, 9988.25]}
TIMES = ["2026-03-14T00:00:00", "2026-03-14T00:00:08", "2026-03-14T00:00:16"]

SAME = {
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "empty rows": f"\n{HEADER}\n{ROWS[0]}  \n,,\n{ROWS[1]}{ROWS[2]},,\n\n",
    "a title": "Daily log of the dredger, port side\n\n" + CLEAN,
    "a preamble": "Vessel,Athena,\nExported,2026-03-15 10:00,\nRate,8,\n1,2,3\n\n" + CLEAN,
    "a preamble with dates first": "2026-03-15 10:00,export\nsep=,\n" + CLEAN,
    "group names": ",Ladder,Pipe\n" + CLEAN,
    "a commented header": "# " + CLEAN,
    "a foot": CLEAN + "\nTotal,25.25,29694.75\nAverage,8.4,9898\nEnd of report\n",
    "the header again": HEADER + ROWS[0] + HEADER + ROWS[1] + ROWS[2],
    "a cut last line": CLEAN + "2026-03-14 00:00:24,1",
    "a last line cut in a quote": CLEAN + '"2026-03-14 00:0',
    "nul padding after a power cut": CLEAN + "\0" * 300,
    "a delimiter at each end": CLEAN.replace("\n", ",\n"),
    "a delimiter after each row only": HEADER + BODY.replace("\n", ",\n"),
    "spaces after delimiters": CLEAN.replace(",", ", "),
    "quotes": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "pipes": CLEAN.replace(",", " | "),
    "aligned spaces": CLEAN.replace(",", "    "),
    "tightly aligned": f"{'Time':>19} Depth (m) Flow (m³/h)\n"
    + "".join("{} {:>9} {:>11}\n".format(*row.strip().split(",")) for row in ROWS),
    "single spaces": CLEAN.replace(",", " "),
    "stamps kept as text by a tab": CLEAN.replace("2026", "\t2026"),
    "an index": "," + HEADER + "".join(f"{n},{row}" for n, row in enumerate(ROWS)),
    "row names": HEADER + "".join(f"{n},{row}" for n, row in enumerate(ROWS, 1)),
    "thousands": CLEAN.replace("9301.5", '"9,301.5"').replace("10405", '"10,405"'),
    "european thousands": CLEAN.replace(",", ";").replace(".", ",").replace("10405", "10.405"),
    "a typographic minus": CLEAN.replace("-0.25", "−0.25"),
    "an accountant's minus": CLEAN.replace("-0.25", "(0.25)"),
    "a remark over two lines": HEADER.replace("\n", ",Remark\n")
    + BODY.replace("\n", ",ok\n").replace("ok", '"pump, then\n1,2,3"', 1),
    "a stray quote": HEADER.replace("\n", ",Remark\n")
    + BODY.replace("\n", ",ok\n").replace("ok", '"24 inch', 1),
    "newest first": HEADER + "".join(reversed(ROWS)),
}


@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_a_file_as_it_is_really_saved_reads_like_a_clean_one(read, content):
    result = read(content)
    assert (result.table, result.times) == (TABLE, TIMES)
    assert result.log.data_hash == read(CLEAN).log.data_hash


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_western_encodings(read, encoding):
    assert read(CLEAN.encode(encoding)).table == TABLE


@pytest.mark.parametrize("rows", [3, 3000])
@pytest.mark.parametrize("preamble", ["", "Exported by the logger\n" * 30])
@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Density (t/m³)", "cp1252"),
        ("Größe", "cp1252"),
        ("Débit à l'été", "utf-8"),
        ("桥架深度(m)", "gbk"),
        ("断面面积(㎡)", "gbk"),
    ],
)
def test_one_heading_settles_the_encoding(read, name, encoding, preamble, rows):
    content = f"{preamble}time,{name},Flow\n" + "".join(f"{n},1.5,2.5\n" for n in range(rows))
    assert read(content.encode(encoding)).log.names == [name, "Flow"]


@pytest.mark.parametrize("encoding", ["gbk", "utf-8", "utf-16"])
def test_chinese_encodings(read, encoding):
    content = "时间,桥架深度(m),流量(m3/h)\n" + BODY * 2000
    assert read(content.encode(encoding)).log.names == ["桥架深度(m)", "流量(m3/h)"]


def test_a_units_row_gives_the_units(read):
    result = read("Time,Depth,Flow\n,[m],(m3/h)\n,Avg,Avg\n" + BODY)
    assert [(c.name, c.unit) for c in result.log.channels] == [("Depth", "m"), ("Flow", "m3/h")]
    assert (result.file.header_line, result.file.units_line, result.problems) == (1, 2, [])


def test_a_unit_beside_each_number_is_the_channels_unit(read):
    result = read("a,b\n1.5 kPa,3\n-2 kPa,4\n")
    assert (result.table["a"], result.log.channels[0].unit) == ([1.5, -2], "kPa")


def test_one_damaged_cell_does_not_make_a_unit(read):
    result = read("a,b\n1.5,1\n1.2x1,2\n2.5,3\n")
    assert (result.table["a"], result.problems) == ([1.5, None, 2.5], [("a", 1, [3])])


def test_a_second_header_with_other_columns_is_refused(read):
    with pytest.raises(InputError, match="line 14: a second header names other columns"):
        read(HEADER + BODY * 4 + "Time,Flow (m³/h),Depth (m)\n" + BODY)


def test_without_a_header_columns_are_numbered_as_they_stand(read):
    assert read(BODY).log.names == ["column 2", "column 3"]
    assert read("Scaled data of the unit\n 1.5 2 3 4\n 2.5 2 3 4\n").log.names[0] == "column 1"


def test_headers_may_be_numbers(read):
    assert read("time,11,12\n0,1.5,2\n1,2.5,3\n").table == {"11": [1.5, 2.5], "12": [2, 3]}
    assert read("0,1,2\n1.5,2,3\n").table == {"0": [1.5], "1": [2], "2": [3]}


def test_headers_may_look_like_units(read):
    assert read("A,V,W\n1,2,3\n").log.names == ["A", "V", "W"]
    assert read("t,h,v\ns,m,m/s\n0,2,3\n1,2,3\n2,2,3\n").log.names == ["h", "v"]


def test_a_name_that_is_used_twice_keeps_both_columns(read):
    assert read("a,a,\n1.5,2,3\n").table == {"a": [1.5], "a (2)": [2], "column 3": [3]}


@pytest.mark.parametrize("content", ["Heave\n1.5\n-2\n", "Heave\n1,5\n-2\n", "Heave\n1,5\n-2,0\n"])
def test_a_single_column(read, content):
    assert read(content).table == {"Heave": [1.5, -2]}


def test_an_empty_cell_in_aligned_text_is_found_by_its_place(read):
    content = "   a     b     c\n 1.5   2.5   3.5\n 1.0         3.0\n10.0  20.0  30.0\n"
    assert read(content).table == {"a": [1.5, 1, 10], "b": [2.5, None, 20], "c": [3.5, 3, 30]}


def test_unusable_cells_and_rows_are_counted_with_their_lines(read, monkeypatch):
    monkeypatch.setattr(delimited, "CHUNK_CHARACTERS", 1000)
    monkeypatch.setattr(delimited, "HEAD_CHARACTERS", 100)
    lines = ["title", "time,a,b", *(f"{n},{n}.5,1" for n in range(3, 1000))]
    changes = {10: "", 400: "400,Bad,1", 600: "600,inf,1", 700: "700,1", 800: "x,1,1"}
    for number, line in (changes | {900: "900,1,1,1", 950: "950,-9999,n/a"}).items():
        lines[number - 1] = line
    result = read("\n".join(lines))
    assert sorted(result.problems, key=lambda problem: problem[2]) == [
        ("a", 2, [400, 600]),
        (None, 1, [700]),
        (None, 1, [800]),
        (None, 1, [900]),
    ]
    assert (
        len(result.log),
        result.log.values("a").min(where=result.log.time > 940, initial=0),
    ) == (
        993,
        -9999,
    )


def test_a_summary_is_left_out_of_a_log_without_a_clock(read):
    result = read("a,b,c\n1,2,3\n4,5,6\nTotal,7,9\n")
    assert (result.table["b"], result.problems) == ([2, 5], [(None, 1, [4])])


def test_a_summary_under_a_column_of_words_is_left_out(read):
    assert read("Vessel,a\nAthena,1\nAthena,2\nTotal,3\n").table == {"a": [1, 2]}


@pytest.mark.parametrize("setting", ["Gain {0},{0},{0}\n", "{0},1.5\n"])
def test_a_long_preamble_of_numbers_is_not_the_data(read, setting):
    preamble = "".join(setting.format(n) for n in range(15))
    result = read(preamble + "a,b,c\n" + "1.5,2,3\n" * 50)
    assert (result.log.names, len(result.log)) == (["a", "b", "c"], 50)


def test_units_in_chinese_are_units_and_limits_are_not(read):
    assert read("时间,深度,流量\n,米,立方米/小时\n" + BODY).log.channels[0].unit == "米"
    assert read("Time,a,b\nMin,0,1\n" + BODY).log.channels[1].unit == ""


def test_a_channel_that_wakes_late_is_kept_and_text_is_not(read):
    rows = (f"{n},{'Bad' if n < 500 else 1.5},{'' if n < 500 else 2},dredging" for n in range(600))
    result = read("time,gauge,late,state\n" + "\n".join(rows))
    assert [column[-1] for column in result.table.values()] == [1.5, 2]
    assert result.file.left_out == {"state": "text"}


def test_a_first_row_of_bad_cells_is_not_taken_for_the_header(read):
    assert read("a,b\nBad,Bad\n1,2\n3,4\n").table == {"a": [1, 3], "b": [2, 4]}


def test_on_and_off_are_one_and_zero(read):
    assert read("a,pump\n1.5,ON\n2.5,off\n").table["pump"] == [1, 0]


def test_a_comma_that_nothing_explains_is_asked_about(read):
    content = "a\tb\n1,025\t3\n1,180\t4\n"
    with pytest.raises(QuestionError, match=r"log\.csv, line 2") as asked:
        read(content)
    assert (asked.value.option, asked.value.choices) == (
        "decimal",
        {"comma": "1.025", "point": "1025"},
    )
    assert read(content, decimal="comma").table["a"] == [1.025, 1.18]
    assert read(content, decimal="point").table["a"] == [1025, 1180]


def test_each_column_keeps_its_own_decimal_sign(read):
    content = "a;b;c\n1,5;2,5;1.025\n2,5;3,5;1.03\n"
    assert read(content).table["c"] == [1.025, 1.03]


def test_decimal_commas_between_commas_are_refused(read):
    with pytest.raises(InputError, match="both delimiter and decimal sign"):
        read("a,b\n1,5,2,25\n3,5,4,75\n")


def test_a_list_of_alarms_is_called_one(read):
    content = "Time,Alarm code,Message\n2026-03-14 00:00,12,Pump trip\n2026-03-14 01:00,7,Reset\n"
    with pytest.raises(InputError, match="alarms or events, with no sensor data"):
        read(content)


def test_the_header_line_can_be_given(read):
    content = "AI_1,AI_2\nDepth,Flow\n1,2\n"
    assert read(content, header_line=1).log.names == ["AI_1", "AI_2"]
    assert read(content, header_line=2).log.names == ["Depth", "Flow"]
    assert read(content, header_line=0).log.names == ["column 1", "column 2"]


@pytest.mark.parametrize("content", ["", "\n\n", HEADER, "Dear Anna,\nhere is the log.\n"])
def test_a_file_without_data_is_refused_by_name(read, content):
    with pytest.raises(InputError, match=r"log\.csv has no"):
        read(content)


DATED = "Time,a,b\n" + "".join(f"2026-03-16 00:00:{n:02},{n}.5,2\n" for n in range(30))


@pytest.mark.parametrize(
    "footer",
    [
        "2026-03-17 09:00:00 Export finished,,",
        "2026-03-17 09:00:00,Created by admin,",
        "导出时间 2026-03-17 09:00:00,,",
        "Total 2026-03-16,435,60",
        "2026-03-16 Total,435,60",
    ],
)
def test_a_footer_with_a_date_is_no_row(read, footer):
    result = read(f"{DATED}{footer}\n")
    assert result.log.data_hash == read(DATED).log.data_hash
    assert result.problems == [(None, 1, [32])]


def test_a_last_row_in_which_every_sensor_failed_is_kept(read):
    assert len(read(DATED + "2026-03-16 00:00:30,Bad,\n").log) == 31


def test_one_damaged_cell_does_not_pass_for_a_number_with_its_unit(read):
    result = read("time,a,b\n0,,2\n1,1.2x1,2\n2,,2\n")
    assert (result.log.names, result.file.left_out) == (["b"], {"a": "text"})
