import io
import zipfile
from compression import gzip, zstd

import pytest

from analytics.errors import InputError
from analytics.logs.reading import Limits, LogFile, ReadOptions, read_files

MONDAY = "Time,a,b\n2026-03-16 00:00,1,10\n2026-03-16 00:01,2,\n"
TUESDAY = "Time,c,b\n2026-03-16 00:01,7,20\n2026-03-17 00:00,8,30\n"


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def test_overlapping_files_with_other_columns_form_one_log(read):
    assert read(TUESDAY, MONDAY).table == {"a": [1, 2, None], "b": [10, 20, 30], "c": [None, 7, 8]}


def test_the_same_data_has_the_same_hash_however_it_arrives(read):
    ways = [
        read(MONDAY, TUESDAY),
        read(TUESDAY, MONDAY, TUESDAY, name="other"),
        read(read(MONDAY).path, gzip.compress(TUESDAY.encode())),
        read(read(MONDAY).path, zstd.compress(TUESDAY.encode())),
        read(zipped({"x/1.csv": MONDAY, "2.csv.gz": gzip.compress(TUESDAY.encode())})),
    ]
    assert len({way.log.data_hash for way in ways}) == 1
    assert read(MONDAY, TUESDAY.replace("30", "31")).log.data_hash != ways[0].log.data_hash


def test_appending_leaves_the_stored_log_as_it_was(read):
    stored = read(MONDAY)
    before = stored.path.read_bytes()
    assert len(read(stored.path, TUESDAY).log) == 3
    assert stored.path.read_bytes() == before


def test_where_files_differ_the_earlier_has_the_say_and_it_is_told(read):
    result = read(MONDAY, "Time,a\n2026-03-16 00:01,5\n")
    assert result.table["a"] == [1, 2]
    assert any("differ" in note for note in result.reading.notes)


def test_files_without_a_clock_follow_in_the_order_given_and_count_once(read):
    first, second = "a,b\n1,2\n3,4\n", "b,a \n6,5\n"
    assert read(second, first, second).table["a"] == [5, 1, 3]
    assert read(read(first, second).path, first, "a,b\n7,8\n").table["a"] == [1, 3, 5, 7]


def test_an_archive_is_read_in_natural_order_and_its_letters_are_passed_over(read):
    members = {"day10.csv": "a\n10\n", "day2.csv": "a\n2\n", "read me.txt": "Hello", ".x": "a\n0\n"}
    result = read(zipped(members))
    assert result.table == {"a": [2, 10]}
    assert "read me.txt" in result.reading.notes[0]


def test_runs_that_each_count_from_zero_follow_each_other(read):
    result = read("time,a\n0,1\n1,2\n", "time,a\n0,3\n1,4\n")
    assert (result.table["a"], len(result.log.segments())) == ([1, 2, 3, 4], 2)


def test_elapsed_times_are_kept_for_other_channels_and_for_overlapping_exports(read):
    assert read("time,a\n0,1\n1,2\n", "time,b\n0,3\n1,4\n").table == {"a": [1, 2], "b": [3, 4]}
    assert read("time,a\n0,1\n1,2\n", "time,a\n1,2\n2,3\n").times == [0, 1, 2]


def test_daily_files_with_only_the_time_of_day_are_a_day_apart(read):
    assert read("Time,a\n06:00,1\n07:00,2\n", "Time,a\n06:00,3\n").times[-1] == 30 * 3600


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        ("a\n1\n", "has dates and .* has no clock"),
        ("Time,a\n2026-03-16T00:00Z,1\n", "Give the time zone"),
    ],
)
def test_files_on_clocks_that_do_not_compare_are_refused(read, other, cause):
    with pytest.raises(InputError, match=cause):
        read(MONDAY, other)


def test_a_channel_in_two_units_is_refused(read):
    with pytest.raises(InputError, match=r'"p" is in bar in .* but in kPa'):
        read("p,q\nbar,m\n1,2\n", "p,q\nkPa,m\n100,2\n")


def test_a_file_may_have_corrections_of_its_own_and_is_known_by_its_name(tmp_path):
    (tmp_path / "upload").write_text("Time,a\n03/04/2026 10:00,1\n")
    file = LogFile(tmp_path / "upload", "Friday.csv", ReadOptions(date_order="day-first"))
    assert read_files([file], tmp_path / "out").files[0].name == "Friday.csv"


def test_a_members_name_never_becomes_a_path(tmp_path):
    folder = tmp_path / "a" / "b"
    folder.mkdir(parents=True)
    inner = zipped({"../../../escaped.csv": MONDAY})
    (folder / "log.zip").write_bytes(zipped({"../../inner.zip": inner}))
    assert read_files([folder / "log.zip"], folder / "out").rows == 2
    assert {path.name for path in tmp_path.rglob("*")} == {"a", "b", "log.zip", "out"}


BIG = "a,b\n" + "1,2\n" * 100_000


@pytest.mark.parametrize(
    ("content", "limits", "named"),
    [
        (BIG, {"file_bytes": 1000}, "limit of 1 kB a file"),
        (gzip.compress(BIG.encode()), {"unpacked_bytes": 10**5}, "limit of 100 kB"),
        (zipped({"a.csv": BIG}), {"unpacked_bytes": 10**5}, "limit of 100 kB"),
        (zipped({"a": "1", "b": "2"}), {"archive_files": 1}, "limit of 1 files"),
        (zipped({"a": zipped({"a": zipped({"a": zipped({"a": "1"})})})}), {}, "3 nested"),
        (MONDAY, {"channels": 1}, "limit of 1 channels"),
        (",".join(["1.5"] * 3000) + "\n", {}, "limit of 2,000 channels"),
        (gzip.compress(b"1" * 10**7), {}, "limit of 1,048,576 characters"),
        ('{"a": 1}', {"json_bytes": 5}, "limit of 5 bytes"),
        (gzip.compress(BIG.encode())[:-20], {}, "damaged or cut short"),
        (zstd.compress(BIG.encode())[:4] + b"\xff" * 99, {}, "damaged or cut short"),
        (zipped({"a.csv": BIG})[:-30], {}, "damaged or cut short"),
    ],
    ids=range(12),
)
def test_past_a_limit_the_refusal_names_it_and_nothing_is_left(tmp_path, content, limits, named):
    path = tmp_path / "log"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    with pytest.raises(InputError, match=named):
        read_files([path], tmp_path / "out", limits=Limits(**limits))
    assert list(tmp_path.iterdir()) == [path]


def test_progress_rises_and_may_cancel(tmp_path):
    (tmp_path / "log").write_text(BIG)
    seen = []
    read_files([tmp_path / "log"], tmp_path / "a", progress=lambda done, *_: seen.append(done))
    assert seen == sorted(seen)
    assert 0 < seen[0] < seen[-1] <= 1

    def cancel(done, stage, losses=None):
        if stage == "Storing":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        read_files([tmp_path / "log"], tmp_path / "b", progress=cancel)
    assert not (tmp_path / "b").exists()
