"""The form for what a study takes besides its log: another log to test on, or a saved model."""

from typing import Any

from django import forms

from analytics.studies.study import Study
from portal.accounts.models import User
from portal.datasets.models import Dataset, LogVersion
from portal.files import read
from portal.projects.access import visible
from portal.projects.models import Role
from portal.studies.models import Run

MOST_OFFERED = 200
MAX_MODEL_BYTES = 64 * 2**20
AS_BEFORE = "as before"


class AttachmentsForm(forms.Form):
    """Using another project's data shows some of it to this one, so it takes an editor there."""

    prefix = "with"

    def __init__(
        self, data: Any, files: Any, user: User, study: Study[Any], log: Dataset, source: Run | None
    ) -> None:
        super().__init__(data, files)
        self.source = source
        self.logs = visible(user, Dataset, Role.EDITOR).exclude(pk=log.pk).exclude(current=None)
        self.sensors = visible(user, Run, Role.EDITOR).filter(
            kind="sensor", protocol="deployable", files__has_key="model.zip"
        )
        if "test_log" in study.attachments:
            self._offer_logs()
        if "model" in study.attachments:
            self._offer_models()

    def clean_model_file(self) -> Any:
        upload = self.cleaned_data["model_file"]
        if upload and upload.size > MAX_MODEL_BYTES:
            raise forms.ValidationError(f"The limit is {MAX_MODEL_BYTES // 2**20} MB.")
        return upload

    def test_version(self) -> LogVersion | None:
        chosen = self.cleaned_data.get("test_log")
        return self.logs.get(pk=chosen).current if chosen else None

    def model(self) -> bytes | None:
        chosen = self.cleaned_data.get("model")
        if upload := self.cleaned_data.get("model_file"):
            return bytes(upload.read())
        if chosen == AS_BEFORE and self.source:
            return read(self.source.model_file)
        return self.sensors.get(pk=chosen).read("model.zip") if chosen else None

    def _offer_logs(self) -> None:
        logs = self.logs.select_related("assignment__vessel", "assignment__project").order_by("-pk")
        offered = [(log.pk, f"{log.project} · {log.vessel} · {log}") for log in logs[:MOST_OFFERED]]
        tested = self.source and self.source.test_version
        self.fields["test_log"] = forms.ChoiceField(
            choices=[("", "None"), *offered],
            initial=tested.dataset_id if tested else "",
            required=False,
            label="Another log to test on",
            help_text="Of another day, project or vessel. This project will see the result.",
        )

    def _offer_models(self) -> None:
        runs = self.sensors.select_related("dataset__assignment__vessel")[:MOST_OFFERED]
        offered = [(str(run.pk), f"{run} · {run.dataset.vessel} · {run.dataset}") for run in runs]
        before = self.source is not None and bool(self.source.model_file)
        self.fields["model"] = forms.ChoiceField(
            choices=[("", "None"), *([(AS_BEFORE, "The same as before")] * before), *offered],
            initial=AS_BEFORE if before else "",
            required=False,
            label="A saved sensor",
            help_text="To start from, or to fill the gauge's outages with.",
        )
        self.fields["model_file"] = forms.FileField(
            required=False, label="Or its file", help_text="A model.zip from any Cutterhead."
        )
