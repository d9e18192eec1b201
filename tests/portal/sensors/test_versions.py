import io

import numpy as np
import onnx
import pandas as pd
import pytest
from django.urls import reverse

from analytics.errors import InputError
from analytics.models.archive import ModelFile
from analytics.sensor.saved import load_sensor
from portal.dashboards.automatic import automatic_runs
from portal.projects.activity import discard
from portal.projects.models import Assignment
from portal.sensors import versions
from portal.sensors.models import Score, SensorVersion
from portal.trash.contents import destroy
from tests.portal.gauged import OUTAGE, activated, day, model, upload

TARGET = "Concentration (%)"


def post_model(client, assignment, content):
    stream = io.BytesIO(content)
    stream.name = "model.zip"
    return client.post(
        reverse("sensors:upload", args=[assignment.pk]), {"file": stream}, follow=True
    )


def active_number(assignment):
    return SensorVersion.objects.active_on(assignment).number


def test_rolling_back_retraces_the_activations(assignment, editor):
    first, _, third = (activated(assignment, mae=mae) for mae in (1.0, 2.0, 3.0))
    assert third.active
    for expected in (2, 1):
        editor.post(reverse("sensors:roll_back", args=[assignment.pk]))
        assert active_number(assignment) == expected
    assert editor.post(reverse("sensors:roll_back", args=[assignment.pk])).status_code == 400
    assert list(assignment.sensors.filter(active=True)) == [first]


def test_an_upload_is_one_inactive_version_however_often_it_is_sent(assignment, editor, viewer):
    for _ in range(2):
        assert "It is version 1." in post_model(editor, assignment, model()).text
    version = assignment.sensors.get()
    assert not version.active
    fetched = {
        name: viewer.get(reverse("sensors:file", args=[version.pk, name])).getvalue()
        for name in ("model.zip", "sensor.onnx")
    }
    assert fetched["model.zip"] == model()
    onnx.checker.check_model(onnx.load_from_string(fetched["sensor.onnx"]))


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (lambda: b"time,density", "not a Cutterhead model file"),
        (lambda: model()[:-900], "damaged"),
        (lambda: ModelFile("estimator", {}, {}).to_bytes(), "not a sensor"),
        (lambda: ModelFile("sensor", {}, {}).to_bytes(), "do not fit together"),
    ],
)
def test_a_file_that_is_no_sound_sensor_is_refused(assignment, editor, content, reason):
    assert reason in post_model(editor, assignment, content()).text
    assert not assignment.sensors.exists()


def test_a_sensor_without_skill_cannot_replace_the_active_one(assignment):
    activated(assignment)
    with pytest.raises(InputError, match="no skill"):
        activated(assignment, verdict="no skill")
    assert active_number(assignment) == 1


def test_only_editors_change_a_sensor_and_only_members_see_it(assignment, viewer, outsider):
    version = activated(assignment)
    for name, pk in [
        *((name, assignment.pk) for name in ("train", "upload", "roll_back", "deactivate")),
        ("activate", version.pk),
    ]:
        address = reverse(f"sensors:{name}", args=[pk])
        assert (viewer.post(address).status_code, outsider.post(address).status_code) == (403, 404)
    for name in ("detail", "live", "live_now"):
        address = reverse(f"sensors:{name}", args=[assignment.pk])
        assert (viewer.get(address).status_code, outsider.get(address).status_code) == (200, 404)


def test_a_vessel_on_two_projects_has_a_sensor_on_each(assignment, outsider):
    version = activated(assignment)
    elsewhere = outsider.user.memberships.get().project
    twin = Assignment.objects.create(project=elsewhere, vessel=assignment.vessel)
    assert "No sensor is active" in outsider.get(twin.get_absolute_url()).text
    assert outsider.get(reverse("sensors:file", args=[version.pk, "model.zip"])).status_code == 404
    assert activated(twin, mae=9.0).number == 1
    assert SensorVersion.objects.active_on(assignment) == version


def test_each_new_and_appended_log_is_scored_by_day(assignment, viewer, work_off, settings):
    activated(assignment)
    dataset = upload(assignment, day(2))
    work_off()
    upload(assignment, day(3), dataset)
    work_off()
    days = Score.objects.get().figures["days"]
    assert [each["day"] for each in days] == ["2026-06-02", "2026-06-03"]
    log = day(2).log
    error = load_sensor(model()).estimate(log).estimate - log.values(TARGET)
    assert days[0]["mae"] == pytest.approx(np.nanmean(np.abs(error)), rel=0.1)
    page = viewer.get(reverse("sensors:detail", args=[assignment.pk])).text
    assert "Error by day" in page
    assert "On 2026-06-03, which it never saw" in viewer.get(assignment.get_absolute_url()).text

    assert len(list(settings.MEDIA_ROOT.rglob("filled.csv"))) == 1
    destroy(assignment)
    assert not [*settings.MEDIA_ROOT.rglob("filled.csv"), *settings.MEDIA_ROOT.rglob("model.zip")]


def test_a_restored_log_is_scored_by_the_sensor_activated_meanwhile(assignment, editor, work_off):
    dataset = upload(assignment, day(2))
    work_off()
    discard(dataset, assignment.project, editor.user)
    version = activated(assignment)
    work_off()
    assert not version.scores.exists()
    editor.post(reverse("trash:restore", args=["datasets.dataset", dataset.pk]))
    work_off()
    assert version.scores.get().figures["rows"] > 1000


def test_an_outage_is_filled_by_the_active_sensor_and_marked(assignment, editor, work_off):
    def production():
        work_off()
        return automatic_runs().filter(kind="production").first()

    failing = day(2, OUTAGE)
    dataset = upload(assignment, failing)
    assert not production().model_file
    activated(assignment)
    assert "filled by the vessel's sensor" in production().read("result.json").decode()

    address = reverse("sensors:filled", args=[dataset.pk])
    table = pd.read_csv(io.BytesIO(editor.get(address).getvalue()))
    hours = (failing.log.time - failing.log.time[0]) / 3600
    dead, filled = (hours > 2.01) & (hours < 2.99), table[f"{TARGET}, filled"]
    assert set(table["source"][dead]) == {"estimated"}
    assert set(table["reason"][dead]) == {"gauge fault: dead"}
    truth = failing.truth["concentration"].to_numpy()
    assert filled[dead].mean() == pytest.approx(truth[dead].mean(), rel=0.1)
    measured = table["source"] == "measured"
    assert measured[~dead].mean() > 0.95
    assert filled[measured].equals(table["logged"][measured])

    versions.deactivate(assignment, editor.user)
    assert not production().model_file
    assert editor.get(address).status_code == 404
