import pandas as pd
import pytest

from analytics.errors import InputError
from analytics.logs.reading import QuestionError


def table(*stamps, header="Time"):
    return f"{header};x\n" + "".join(f"{stamp};{n}.5\n" for n, stamp in enumerate(stamps))


STAMPS = {
    "2026-03-14T13:05:0{}": "Time",
    "2026/3/14 13:05:0{}": "Time",
    "14/03/2026 13:05:0{}": "Time",
    "3/14/2026 1:05:0{} PM": "Time",
    "14.03.26 13:05:0{},000": "Zeit",
    "14-03-26 13:05:0{}": "Tijd",
    "14-Mar-2026 13:05:0{}": "Time",
    "14 mrt 2026 13:05:0{}": "Tijd",
    "March 14, 2026 1:05:0{} pm": "Time",
    "Sat Mar 14 13:05:0{} 2026": "Time",
    "2026年3月14日 13:05:0{}": "时间",
    "2026/3/14 下午1:05:0{}": "时间",
    "2026年03月14日13时05分0{}秒": "时间",
    "13:05:0{} 14/03/2026": "Time",
    "14.03.2026 13.05.0{}": "Time",
    "2026-03-14;13:05:0{};0": "Date;Time;Millitm",
    "2026031413050{}": "Time",
    "20260314T13050{}": "Time",
    "2026-03-14 13:05:0{}:000": "Time",
    "14/03/2026;13:05:0{}": "Date;Time",
    "13:05:0{};2026-03-14 00:00:00": "Time;Date",
    "20260314;13:05:0{}": "Date;Time",
    "46095;13:05:0{}": "Date;Time",
    "2026;3;14;13;5;{}": "Year;Month;Day;Hour;Minute;Second",
}


@pytest.mark.parametrize(("form", "header"), STAMPS.items())
def test_stamps_in_every_form(read, form, header):
    result = read(table(*(form.format(second) for second in (0, 4, 8)), header=header))
    assert result.times == [f"2026-03-14T13:05:0{second}" for second in (0, 4, 8)]
    assert result.log.names == ["x"]


def test_milliseconds_in_a_column_of_their_own(read):
    result = read(table("2026-03-14 13:05:00;50", "2026-03-14 13:05:00;650", header="Time;ms"))
    assert result.times == ["2026-03-14T13:05:00.050", "2026-03-14T13:05:00.650"]


def test_noon_and_midnight_on_a_twelve_hour_clock(read):
    result = read(table("3/14/2026 12:00 AM", "3/14/2026 12:00 PM", "3/15/2026"))
    assert result.times == ["2026-03-14T00:00:00", "2026-03-14T12:00:00", "2026-03-15T00:00:00"]


@pytest.mark.parametrize("ticks", [1, 10**3, 10**6, 10**9])
def test_an_epoch_is_utc_at_any_resolution(read, ticks):
    result = read(table(1773493500 * ticks, 1773493508 * ticks))
    assert result.times == ["2026-03-14T13:05:00+00:00", "2026-03-14T13:05:08+00:00"]


def test_spreadsheet_dates_are_rounded_to_the_second_that_they_mean(read):
    result = read(table("46095.54514", "46095.54523", "46095.54532"))
    assert result.times == [f"2026-03-14T13:05:{second:02}" for second in (0, 8, 16)]


@pytest.mark.parametrize(
    ("header", "stamps", "seconds"),
    [
        ("time", [0, 0.5, 1], [0, 0.5, 1]),
        ("time", [46095, 46095.01, 46095.02], [46095, 46095.01, 46095.02]),
        ("Time (ms)", [0, 500, 1000], [0, 0.5, 1]),
        ("Elapsed time [min]", [0, 1, 2], [0, 60, 120]),
        ("t", [0, 2, 4], [0, 2, 4]),
        ("time_s", [0, 2, 4], [0, 2, 4]),
        ("Time", ["23:59:52", "0:00:00", "0:00:08"], [86392, 86400, 86408]),
        ("Time", ["0:00:08", "0:00:00", "23:59:52"], [86392, 86400, 86408]),
        ("Time", ["18:00", "20:00", "9:00"], [64800, 72000, 118800]),
        ("Time", ["59:59.4", "00:00.0", "00:00.6"], [3599.4, 3600, 3600.6]),
        ("time", [86384, 86392, 0, 8], [86384, 86392, 86400, 86408]),
    ],
)
def test_times_without_dates_are_seconds(read, header, stamps, seconds):
    result = read(table(*stamps, header=header))
    assert (result.log.clock.kind, result.times) == ("seconds", seconds)


def test_a_temperature_or_a_duration_is_no_clock(read):
    result = read("T,Dredging time (h)\n20.1,1\n20.5,2\n20.2,3\n20.3,4\n")
    assert (result.times, result.log.names) == ([1, 2, 3, 4], ["T", "Dredging time (h)"])


def test_a_setting_or_a_counter_with_a_word_of_time_in_its_name_is_no_clock(read):
    result = read("Sample time,Update count\n" + "".join(f"0.1,{46000 + n}\n" for n in range(30)))
    assert (result.log.clock.kind, len(result.log.names)) == ("rows", 2)


def test_of_several_clocks_the_one_with_dates_is_used_unless_another_is_named(read):
    content = table("0;2026-03-14 00:00:00", "8;2026-03-14 00:00:08", header="time;GPS")
    assert read(content).file.left_out == {"time": "another clock"}
    assert read(content, time_column="time").times == [0, 8]
    assert read(content, time_column="none").table == {"time (2)": [0, 8], "x": [0.5, 1.5]}


def test_a_time_that_cannot_be_read_is_not_passed_over_in_silence(read):
    with pytest.raises(InputError, match='"early" under "Time" is not a time'):
        read(table("early", "late"))


AMBIGUOUS = table("03/04/2026 10:00", "03/04/2026 11:00")


def test_a_date_that_nothing_settles_is_asked_about(read):
    with pytest.raises(QuestionError, match=r'log\.csv, line 2.*"03/04/2026"') as asked:
        read(AMBIGUOUS)
    assert asked.value.option == "date_order"
    assert asked.value.choices == {"day-first": "3 April 2026", "month-first": "4 March 2026"}
    assert read(AMBIGUOUS, date_order="month-first").times[0] == "2026-03-04T10:00:00"


@pytest.mark.parametrize(
    "files",
    [
        [table("03/04/2026 10:00", "13/04/2026 11:00")],
        [table("03/04/2026 10:00", "03/04/2026 23:59", "04/04/2026 00:00")],
        [table("03/04/2026 10:00", "04/04/2026 10:00", "05/04/2026 10:00")],
        [table("03.04.2026 10:00")],
        [
            table(
                "03/04/2026 10:00;46115416667", "03/04/2026 10:01;46115417361", header="At;Time_ms"
            )
        ],
        [AMBIGUOUS, table("13/04/2026 10:00")],
        [table("03/04/2026 10:00", "03/04/2026 23:59"), table("04/04/2026 00:00")],
    ],
)
def test_evidence_settles_the_order_of_a_date(read, files):
    assert read(*files).times[0] == "2026-04-03T10:00:00"


def test_a_date_in_the_files_name_settles_the_order(read):
    assert read(AMBIGUOUS, name="log_2026-03-04").times[0] == "2026-03-04T10:00:00"


def test_two_days_apart_or_bare_dates_settle_nothing(read):
    for stamps in (["03/04/2026 10:00", "04/04/2026 10:00"], [f"01/0{n}/2026" for n in (1, 2, 3)]):
        with pytest.raises(QuestionError):
            read(table(*stamps))


def autumn(zone="Europe/Amsterdam", step="10min"):
    return pd.date_range("2026-10-24 22:00Z", "2026-10-25 04:00Z", freq=step).tz_convert(zone)


@pytest.mark.parametrize("zone", ["Europe/Amsterdam", "Europe/Dublin"])
@pytest.mark.parametrize("step", ["10min", "1h"])
def test_with_a_zone_both_passes_through_the_autumn_hour_are_true_instants(read, zone, step):
    true = autumn(zone, step)
    result = read(table(*true.tz_localize(None)), time_zone=zone)
    assert result.times == [stamp.isoformat() for stamp in true]


def test_without_a_zone_no_row_of_the_autumn_hour_is_lost_or_shuffled(read):
    today, tomorrow = autumn().tz_localize(None), ["2026-10-25 05:10", "2026-10-25 05:20"]
    stored = read(table(*today))
    result = read(stored.path, table(*tomorrow))
    assert result.table["x"] == [n + 0.5 for n in [*range(len(today)), 0, 1]]
    assert set(pd.Series(result.log.time).diff().dropna()) == {600}
    assert "give the time zone" in stored.file.notes[0]


def test_an_hour_that_was_exported_twice_is_no_clock_change(read):
    rows = [f"2026-03-14 {n // 6:02}:{n % 6}0;{n}\n" for n in range(24)]
    result = read("Time;x\n" + "".join(rows[:12] + rows[6:]))
    assert (result.table["x"], result.times[-1]) == (list(range(24)), "2026-03-14T03:50:00")


def test_stamps_with_offsets_are_instants_and_keep_a_common_offset(read):
    assert read(table(*autumn())).times == [t.isoformat() for t in autumn("UTC")]
    assert read(table("2026-03-14T06:00:00+08:00")).times == ["2026-03-14T06:00:00+08:00"]
    in_london = read(table("2026-03-14T06:00:00+0800"), time_zone="Europe/London")
    assert in_london.times == ["2026-03-13T22:00:00+00:00"]


def test_a_kept_offset_is_shown_with_its_usual_sign(read):
    assert read(table("2026-03-14T06:00+08:00")).log.clock.axis_title == "Time (UTC+8)"


def test_a_heading_that_says_utc_is_believed(read):
    result = read(table("2026-03-14 06:00", header="Time (UTC)"), time_zone="Asia/Shanghai")
    assert result.times == ["2026-03-14T14:00:00+08:00"]


def test_a_time_that_the_zone_skips_shows_the_zone_to_be_wrong(read):
    with pytest.raises(InputError, match="summer time skips"):
        read(table("2026-03-29 02:30"), time_zone="Europe/Amsterdam")


def test_rows_under_a_coarse_clock_are_spread_and_none_is_lost(read):
    values = [1, 2, 3, 4, 5, 5, 5, 5]
    result = read("time,x\n" + "".join(f"{n // 4 * 60},{x}\n" for n, x in enumerate(values)))
    assert (result.times, result.table["x"]) == (list(range(0, 120, 15)), values)


def test_a_copied_row_is_left_out_and_reported(read):
    result = read("time,x\n0,1\n8,2\n8,2\n16,3\n0,1\n")
    assert (result.table["x"], result.problems) == ([1, 2, 3], [(None, 2, [4, 6])])


def test_rows_after_a_restart_follow_those_before(read):
    result = read(table(*range(30), *range(20), header="time"))
    assert result.table["x"] == [n + 0.5 for n in range(50)]
    assert result.log.segments() == [slice(0, 30), slice(30, 50)]


def test_a_loggers_default_date_is_left_out(read):
    result = read(table("1970-01-01 00:00:03", "2026-03-14 00:00:00", "2026-03-14 00:00:08"))
    assert (len(result.log), result.problems) == (2, [(None, 1, [2])])


@pytest.mark.parametrize("step", ["250ms", "8s", "3h", "30h"])
@pytest.mark.parametrize("name", ["time", None])
def test_durations_from_pandas_are_elapsed_seconds(read, step, name):
    index = pd.timedelta_range(0, periods=30, freq=step, name=name)
    frame = pd.DataFrame({"a": 0.5}, index)
    as_python = frame.set_axis([str(each) for each in index.to_pytimedelta()]).rename_axis(name)
    for content in (frame.to_csv(), as_python.to_csv(), frame.to_parquet()):
        assert read(content).times == index.total_seconds().tolist()
