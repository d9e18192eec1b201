import pytest
from django.urls import reverse

from analytics.studies.registry import all_studies
from portal.studies.models import Run
from tests.portal.gauged import add_simulated_log


def untouched(page):
    """What a browser sends when nothing on the form is changed."""
    values = {field.name: field.value() for field in page.context["form"]}
    return {
        name: value for name, value in values.items() if value is not None and value is not False
    }


@pytest.mark.parametrize("study", all_studies(), ids=lambda study: study.kind)
def test_every_study_has_a_form_whose_defaults_are_the_command_lines(simulated_log, editor, study):
    address = f"/logs/{simulated_log.pk}/studies/{study.kind}/"
    assert address in editor.get(f"/logs/{simulated_log.pk}/studies/").text
    page = editor.get(address)
    offered = set(study.options.model_fields) - set(study.unused)
    assert all(f'name="{name}"' in page.text for name in offered)
    editor.post(address, untouched(page))
    assert Run.objects.get().options == {}


def test_each_kind_of_option_arrives_as_its_type(simulated_log, editor):
    names = [channel.name for channel in simulated_log.current.channels]
    typed = {"widths": "3, 5", "layers": "1", "target": names[0], "ignore": names[1:3], "seed": "7"}
    editor.post(f"/logs/{simulated_log.pk}/studies/toy/", typed)
    parsed = {"widths": [3, 5], "layers": 1, "seed": 7, "careful": False}
    assert Run.objects.get().options == typed | parsed


@pytest.mark.parametrize(
    ("name", "value"),
    [("widths", "3, five"), ("seeds", "10000"), ("target", "absent"), ("pipe_diameter", "nan")],
)
def test_a_wrong_option_is_refused_at_its_field(simulated_log, editor, name, value):
    page = editor.post(f"/logs/{simulated_log.pk}/studies/toy/", {name: value})
    assert list(page.context["form"].errors) == [name]
    assert not Run.objects.exists()


def test_an_option_overrules_the_vessels_fact(finished):
    assert finished(pipe_diameter=0.6).result().headline["pipe"] == 0.6


def test_a_clone_differs_by_the_one_change(finished, editor):
    source = finished(widths=[2, 8], careful=False, target="vacuum")
    address = f"/runs/{source.pk}/clone/"
    editor.post(address, untouched(editor.get(address)) | {"seed": 5})
    assert Run.objects.first().options == source.options | {"seed": 5, "target": source.target}


def test_a_choice_of_channels_is_edited_and_given_to_another_study(finished, editor):
    source = finished(train_fraction=0.6, widths=[2])
    address = f"/runs/{source.pk}/channels/"
    rows = editor.get(address).context["rows"]
    overruled = next(name for name, used, reason in rows if not used and reason == "It is idle.")
    inputs = [rows[0][0], overruled]
    editor.post(address, {"kind": "pca-lstm", "inputs": inputs})
    run = Run.objects.first()
    assert (run.kind, run.target, run.parsed_options.inputs) == ("pca-lstm", source.target, inputs)
    assert run.parsed_options.train_fraction == 0.6
    assert editor.post(address, {"kind": "pca-lstm"}).status_code == 400


def test_another_study_and_the_other_protocol_see_all_the_logs_of_a_run(
    finished, editor, assignment
):
    alone, source = finished(protocol="published"), finished()
    earlier = [add_simulated_log(assignment).current_id]
    Run.objects.filter(pk=source.pk).update(earlier=earlier)
    inputs = source.result().inputs
    editor.post(f"/runs/{source.pk}/channels/", {"kind": "pca-lstm", "inputs": inputs})
    editor.post(reverse("studies:other_protocol", args=[source.pk]))
    started = Run.objects.exclude(pk__in=[alone.pk, source.pk])
    assert [(run.kind, run.earlier) for run in started] == [("toy", earlier), ("pca-lstm", earlier)]
