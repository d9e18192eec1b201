import io
import zipfile
from datetime import timedelta

import numpy as np
import pytest
from django.urls import reverse

from analytics.logs.channels.understand import Correction
from analytics.logs.reading import ReadOptions
from portal.datasets import building, logs, versions
from portal.datasets.models import Blob, LogVersion
from portal.datasets.signals import version_ready
from portal.datasets.uploads import add_file
from portal.projects.models import Assignment, Project
from portal.projects.signals import facts_changed
from portal.studies.runs import start_run


def states(dataset):
    return list(dataset.files.values_list("state", flat=True))


def settled(dataset, work_off):
    work_off()
    dataset.refresh_from_db()
    return dataset.current


def test_appending_makes_a_version_and_leaves_the_last_as_it_was(log, send, day):
    first, announced = log.current, []

    def hook(version, **_):
        announced.append(version.number)

    version_ready.connect(hook)
    before = first.open().fingerprint
    send(log, day("2026-03-05"))
    assert (log.current.rows, log.current.gaps, announced) == (400, 1, [2])
    assert LogVersion.objects.get(pk=first.pk).open().fingerprint == before


def test_the_same_file_twice_adds_nothing(log, send, day):
    blobs = Blob.objects.count()
    assert send(log, day(), name="copy.csv").done
    assert (log.current.number, Blob.objects.count()) == (1, blobs)
    assert states(log) == ["read", "duplicate"]


def test_a_bad_file_is_set_aside_and_the_good_ones_are_read(log, send, day):
    job = send(log, day("2026-03-05"), b"no readings here", day("2026-03-06"))
    assert states(log) == ["read", "read", "set aside", "read"]
    assert [source.rows for source in log.files.all()] == [200, 200, None, 200]
    assert (log.current.rows, job.state) == (600, "failed")
    assert "day.csv" in job.error
    assert send(log, day("2026-03-07")).done


def test_a_file_that_breaks_the_parser_fails_only_its_own_job(log, send, day, monkeypatch):
    read_files = building.read_files

    def fragile(files, *args, **options):
        assert all(file.name != "poison.csv" for file in files)
        return read_files(files, *args, **options)

    monkeypatch.setattr(building, "read_files", fragile)
    assert not send(log, day("2026-03-05"), name="poison.csv").done
    assert send(log, day("2026-03-06")).done
    assert states(log) == ["read", "set aside", "read"]


def test_removing_a_file_takes_its_rows_out_until_it_is_restored(log, send, day, editor, work_off):
    alone = log.current.data_hash
    send(log, day("2026-03-05"))
    second = log.files.last()
    editor.post(reverse("datasets:remove_file", args=[second.pk]))
    assert settled(log, work_off).data_hash == alone
    editor.post(reverse("datasets:restore_file", args=[second.pk]))
    assert settled(log, work_off).rows == 400


def test_each_table_of_an_archive_is_reported(empty_log, send, day):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("a.csv", day())
        archive.writestr("b.csv", day("2026-03-05"))
    send(empty_log, packed.getvalue(), name="week.zip")
    assert [r.name for r in empty_log.files.get().readings] == ["week.zip/a.csv", "week.zip/b.csv"]


def test_an_ambiguous_date_is_asked_once_and_never_guessed(empty_log, send, day, editor, work_off):
    send(empty_log, day("03/04/2026"))
    assert empty_log.current is None
    assert 'value="day-first"' in editor.get(empty_log.get_absolute_url()).text
    url = reverse("datasets:answer", args=[empty_log.files.get().pk])
    editor.post(url, {"choice": "day-first"})
    assert settled(empty_log, work_off).span_text == "2026-04-03 00:00 to 00:33"
    assert send(empty_log, day("05/04/2026")).done
    assert empty_log.current.span_text.endswith("2026-04-05 00:33")


def test_a_correction_for_all_files_reads_all_of_them_again(log, send, day, editor, work_off):
    start = log.current.start
    send(log, day("2026-03-05"))
    zone = ReadOptions(time_zone="Asia/Shanghai")
    logs.correct_reading(log.files.last(), zone, editor.user, all_files=True)
    assert settled(log, work_off).start == start - 8 * 3600
    assert states(log) == ["read", "read"]


def test_a_file_that_arrives_during_a_job_is_taken_on_by_it(log, send, day, editor, monkeypatch):
    survey_log, late = building.survey_log, [day("2026-03-06")]

    def interrupted(*arguments):
        if late:
            add_file(log, "late.csv", io.BytesIO(late.pop()), editor.user)
            logs.refresh(log, editor.user)
        return survey_log(*arguments)

    monkeypatch.setattr(building, "survey_log", interrupted)
    send(log, day("2026-03-05"))
    assert (log.current.rows, log.job, log.project.jobs.filter(kind="read-log").count()) == (
        600,
        None,
        2,
    )


def test_corrections_are_remembered_for_the_vessel_on_this_project_alone(
    log, send, day, editor, work_off
):
    first = log.current
    logs.correct_channels(first, {"Tag 7": Correction(role="vacuum", unit="psi")}, editor.user)
    assert settled(log, work_off).open().quantity("vacuum")[1] == pytest.approx(6.894757)
    assert log.current.table == first.table
    assert first.open().with_role("vacuum") is None

    away = Assignment.objects.create(project=Project.objects.create(name="B"), vessel=log.vessel)
    here, elsewhere = (logs.create_log(place, "Next", None) for place in (log.assignment, away))
    send(here, day())
    send(elsewhere, day())
    assert ["vacuum" in each.current.roles for each in (here, elsewhere)] == [True, False]


def test_new_facts_change_computed_channels_in_a_new_version_only(log, project, work_off):
    first = log.current
    Project.objects.filter(pk=project.pk).update(soil_density=1.725)
    facts_changed.send(None, assignment=Assignment.objects.get(), user=None)
    assert settled(log, work_off).open().quantity("concentration")[0] == pytest.approx(25)
    assert first.open().quantity("concentration")[0] == pytest.approx(20)


def test_an_exclusion_outlasts_appending_and_stops_at_the_logs_end(log, send, day, editor):
    first = log.current
    logs.exclude(log, first.end - 95, first.end + 10**6, "Gauge out", editor.user)
    send(log, day("2026-03-05"))
    opened = log.current.open()
    assert np.flatnonzero(opened.within(opened.excluded)).tolist() == list(range(190, 200))
    assert first.open().excluded == ()


def test_pruning_keeps_what_a_run_used_and_removes_the_rest(
    log, send, day, editor, monkeypatch, settings
):
    used = log.current
    start_run(used, "pca-lstm", {}, editor.user)
    log.project.jobs.active().update(state="cancelled")
    for date in ("2026-03-05", "2026-03-06"):
        send(log, day(date))
    versions.prune()
    assert log.versions.count() == 3

    monkeypatch.setattr(versions, "REPLACED_FOR", timedelta(0))
    versions.prune()
    assert sorted(log.versions.values_list("number", flat=True)) == [1, 3]
    assert len(LogVersion.objects.get(pk=used.pk).open()) == 200
    kept = sorted(path.name for path in settings.MEDIA_ROOT.rglob("*") if path.is_file())
    assert kept == ["log.parquet"] * 2 + ["original"] * 3 + ["overview"] + ["survey.json"] * 2


def test_deleting_a_log_for_good_removes_its_files(log, settings):
    log.delete()
    assert not any(path.is_file() for path in settings.MEDIA_ROOT.rglob("*"))
