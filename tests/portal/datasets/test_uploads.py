import errno

import pytest
from django.urls import reverse

from portal import files
from portal.datasets.models import Dataset, SourceFile
from portal.datasets.uploads import receive_chunk
from portal.quota import stored_bytes


@pytest.fixture
def begin(editor, assignment):
    def post(size, url=None, name="day.csv", key="k"):
        url = url or reverse("datasets:upload", args=[assignment.pk])
        described = {"name": name, "size": size, "key": key}
        return editor.post(url, described, headers={"Accept": "application/json"})

    return post


@pytest.fixture
def put(editor):
    return lambda upload, offset, content: editor.post(
        f"{upload['chunk_url']}?offset={offset}", content, "application/octet-stream"
    )


def test_an_interrupted_upload_resumes_and_its_original_is_unchanged(
    begin, put, day, work_off, viewer
):
    content = day()
    upload = begin(len(content)).json()
    put(upload, 0, content[:1000])
    again = begin(len(content), upload["begin_url"]).json()
    assert (again["chunk_url"], again["received"]) == (upload["chunk_url"], 1000)
    put(again, 1000, content[1000:])
    work_off()
    source = SourceFile.objects.get()
    assert (source.dataset.name, source.dataset.current.rows) == ("day", 200)
    original = viewer.get(reverse("datasets:original", args=[source.pk]))
    assert b"".join(original.streaming_content) == content


def test_a_namesake_with_another_key_is_not_spliced_onto_an_upload(begin, put):
    upload = begin(10).json()
    put(upload, 0, b"12345")
    assert begin(10, upload["begin_url"], key="other").json()["received"] == 0


@pytest.mark.parametrize("offset", [0, 3, 7])
def test_a_repeated_or_misplaced_chunk_is_answered_with_the_right_offset(begin, put, offset):
    upload = begin(10).json()
    put(upload, 0, b"12345")
    assert put(upload, offset, b"abc").json() == {"received": 5}


def test_of_two_senders_of_one_chunk_only_one_is_kept(begin):
    begin(10)
    first, second = SourceFile.objects.get(), SourceFile.objects.get()
    assert [receive_chunk(source, 0, b"12345") for source in (first, second)] == [5, 5]
    assert len(SourceFile.objects.get().chunks) == 1


def test_no_more_is_taken_than_was_announced(begin, put):
    assert put(begin(4).json(), 0, b"12345").status_code == 400


@pytest.mark.parametrize(
    ("size", "limit"),
    [(0, "is empty"), (6 * 10**9, "for one file is 5 GB"), (10**9, "storage limit of 500 MB")],
)
def test_a_refusal_names_the_limit_and_leaves_no_log(begin, settings, size, limit):
    settings.MAX_PROJECT_BYTES = 5 * 10**8
    refusal = begin(size)
    assert refusal.status_code == 400
    assert limit in refusal.text
    assert not Dataset.objects.exists()


def test_an_upload_under_way_counts_in_full_against_the_project(begin, project):
    begin(12345)
    assert stored_bytes(project) == 12345


def test_a_full_disk_is_named_and_loses_nothing(begin, put, monkeypatch):
    upload = begin(10).json()
    put(upload, 0, b"12345")

    def no_room(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(files, "store", no_room)
        assert "disk is full" in put(upload, 5, b"67890").text
    assert put(upload, 5, b"67890").json() == {"received": 10}


def test_a_file_name_is_only_a_name(begin):
    begin(5, name="..\\../up/day.csv")
    assert SourceFile.objects.get().name == "day.csv"


@pytest.mark.parametrize(
    ("first", "second", "name"),
    [
        ("heron_2_day1.csv.gz", "heron_2_day2.csv", "heron_2"),
        ("Heron 2026-06-01.csv", "Heron 2026-06-02.csv", "Heron"),
        ("2026-06-01.csv", "2026-06-02.csv", "2026-06-01"),
        ("day_log.csv", "day_log.csv", "day_log"),
    ],
)
def test_a_log_that_nobody_named_is_called_by_what_its_files_share(
    begin, assignment, first, second, name
):
    begin(10, begin(10, name=first).json()["begin_url"], name=second, key="another")
    assert assignment.datasets.get().name == name
