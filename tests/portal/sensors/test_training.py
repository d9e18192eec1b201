import pandas as pd
import pytest
from django.urls import reverse

from analytics.errors import InputError
from analytics.logs.simulator import simulate
from analytics.results.tables import frame_csv
from analytics.sensor.saved import load_sensor
from portal.files import store
from portal.jobs.models import Job, State
from portal.sensors import material
from portal.sensors.models import SensorVersion
from portal.sensors.training import judge_finished, train
from portal.trash.contents import destroy
from tests.portal.gauged import activated, day, model, upload, with_true_facts


def finish_with(training, error, content):
    """Ends the run as if its sensor had missed the gauge by `error` on the held-out rows."""
    run, held_out = training.run, day(2).log.rows(slice(-600, None))
    guesses = held_out.values("concentration") + error
    table = pd.DataFrame({"time": held_out.clock.labels(held_out.time), "Sensor": guesses})
    contents = {"model.zip": content, "predictions.csv": frame_csv(table.dropna())}
    run.files = {name: store(f"{run.folder}/{name}", each) for name, each in contents.items()}
    run.save()
    Job.objects.filter(pk=run.job_id).update(state=State.DONE)
    judge_finished()


@pytest.mark.parametrize(("error", "active", "said"), [(0.01, 2, "was"), (5, 1, "was not")])
def test_a_new_version_takes_over_only_if_it_is_better(
    assignment, editor, work_off, error, active, said
):
    activated(assignment)
    upload(assignment, day(2))
    work_off()
    for _ in range(2):
        editor.post(reverse("sensors:train", args=[assignment.pk]))
    training = assignment.trainings.get()
    assert training.run.model_file
    finish_with(training, error, model(mae=1.0))
    work_off()
    assert SensorVersion.objects.active_on(assignment).number == active
    page = editor.get(reverse("sensors:detail", args=[assignment.pk])).text
    assert f"Version 2 {said} activated in place of version 1. On the newest" in page
    assert "Retrain on the new data" not in page

    destroy(training.run)
    assert load_sensor(assignment.sensors.get(number=2).read()).mae == 1


def test_retraining_learns_from_new_rows_and_never_starts_from_a_sensor_that_saw_the_log(
    assignment, editor, work_off
):
    time = day(2).log.time
    activated(assignment, trained_until=time[-1])
    upload(assignment, day(2))
    work_off()
    with pytest.raises(InputError, match="newest rows already"):
        train(assignment, editor.user)
    activated(assignment, trained_until=time[0] + 0.8 * (time[-1] - time[0]))
    run = train(assignment, editor.user).run
    assert (run.options["train_fraction"], run.model_file) == (0.9, "")


def test_retraining_takes_every_new_log_and_as_many_earlier_ones_as_fit(
    assignment, editor, work_off, monkeypatch
):
    activated(assignment, trained_until=day(2).log.time[-1])
    uploaded = {number: upload(assignment, day(number)) for number in (4, 1, 3, 2)}
    upload(assignment, simulate(1, vessel=3, step=1, start="2026-06-03 12:00"))
    work_off()
    versions = {number: dataset.versions.get() for number, dataset in uploaded.items()}
    old = SensorVersion.objects.active_on(assignment)
    for room, days in ((0, [4, 3]), (3.5, [4, 3, 2]), (9, [4, 3, 2, 1])):
        monkeypatch.setattr(material, "ENOUGH_ROWS", room * len(day(1).log))
        assert material.logs_to_learn(assignment, old) == [versions[number] for number in days]

    run = train(assignment, editor.user).run
    assert (run.options["train_fraction"], run.model_file) == (0.75, "")
    assert run.choices.startswith("with 3 earlier logs")
    destroy(uploaded[1])
    work_off()
    assert "has changed or is gone" in Job.objects.get(run=run).error


def test_a_vessel_without_a_log_is_told_to_upload_one(assignment, editor):
    response = editor.post(reverse("sensors:train", args=[assignment.pk]))
    assert (response.status_code, "Upload one first" in response.text) == (400, True)


@pytest.mark.slow
def test_one_click_builds_and_activates_a_first_sensor_from_all_logs(assignment, editor, work_off):
    with_true_facts(assignment)
    upload(assignment, day(1))
    upload(assignment, day(2))
    work_off()
    run = train(assignment, editor.user, budget=5).run
    work_off()
    version = SensorVersion.objects.active_on(assignment)
    assert (version.run, version.simulated) == (run, True)
    assert version.learnt_from == "2026-06-01 00:00 to 2026-06-02 04:59"
    assert "In use as the vessel" in editor.get(run.get_absolute_url()).text
    editor.post(reverse("sensors:deactivate", args=[assignment.pk]))
    assert "Use as the vessel" in editor.get(run.get_absolute_url()).text
    editor.post(reverse("sensors:adopt", args=[run.pk]))
    assert list(assignment.sensors.filter(active=True)) == [version]
