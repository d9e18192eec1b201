from typing import Any, get_args

from django import forms

from analytics.logs.channels.roles import ROLES
from analytics.logs.channels.understand import Correction
from analytics.logs.channels.units import conversion, unit_choices
from analytics.logs.reading import ReadOptions
from analytics.logs.reading.options import NO_CLOCK
from portal.datasets.models import Dataset, SourceFile
from portal.forms import validated

AUTOMATIC = "automatic"
ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "gb18030": "GBK", "cp1252": "Windows-1252"}


class NameForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Dataset
        fields = ["name", "simulated"]
        labels = {"simulated": "Simulated data"}
        help_texts = {"simulated": "Every chart and report made from it from now on says so."}


class BeginForm(forms.Form):
    name = forms.CharField(max_length=1000)
    size = forms.IntegerField(min_value=0, max_value=10**18)
    key = forms.CharField(max_length=100, required=False)
    log_name = forms.CharField(max_length=200, required=False)
    simulated = forms.BooleanField(required=False)


class ExclusionForm(forms.Form):
    start = forms.CharField(max_length=40, label="From")
    end = forms.CharField(max_length=40, label="To")
    note = forms.CharField(max_length=300, required=False)


class ReadingForm(forms.Form):
    """A field for each of ReadOptions. An empty one shows what the reader found."""

    def __init__(self, source: SourceFile, data: Any = None) -> None:
        super().__init__(data, initial=source.options)
        found = next((reading.model_dump() for reading in source.readings), {})
        listed = {"sheet": found.get("sheets"), "time_column": found.get("columns")}
        for name, option in ReadOptions.model_fields.items():
            kind = get_args(option.annotation)[0]
            values = list(get_args(kind) or listed.get(name) or ())
            used = None if name in source.options else found.get(name)
            empty = "Automatic" if used is None else f"Automatic: {ENCODINGS.get(used, used)}"
            widget: forms.Widget = forms.TextInput({"placeholder": empty})
            if values:
                values += [NO_CLOCK] if name == "time_column" else []
                values += [source.options[name]] if name in source.options else []
                labels = {"": empty} | {value: ENCODINGS.get(value, value) for value in values}
                widget = forms.Select(choices=labels.items())
            self.fields[name] = forms.CharField(
                label=option.title,
                help_text=option.description or "",
                required=False,
                widget=widget,
            )
        if found and not found["sheets"]:
            del self.fields["sheet"]
        self.fields["all_files"] = forms.BooleanField(
            label="For the whole log",
            help_text="What you change also holds for its other files, and for later ones.",
            required=False,
            initial=source.dataset.files.count() == 1,
        )

    def clean(self) -> dict[str, Any]:
        given = {name: self.cleaned_data.get(name) or None for name in ReadOptions.model_fields}
        return self.cleaned_data | {"options": validated(self, ReadOptions, given)}


class ChannelForm(forms.Form):
    header = forms.CharField(widget=forms.HiddenInput, strip=False)
    role = forms.ChoiceField(
        required=False,
        choices=[
            (AUTOMATIC, "Automatic"),
            ("", "No role"),
            *sorted(((name, role.label) for name, role in ROLES.items()), key=lambda c: c[1]),
        ],
    )
    unit = forms.CharField(
        required=False,
        max_length=60,
        widget=forms.TextInput({"placeholder": "Automatic", "list": "units"}),
    )
    sign = forms.TypedChoiceField(
        required=False,
        coerce=int,
        empty_value=None,
        choices=[("", "Automatic"), (1, "Logged as positive"), (-1, "Logged as negative")],
    )

    def clean(self) -> dict[str, Any]:
        role, unit = self.cleaned_data.get("role"), self.cleaned_data.get("unit")
        standard = ROLES[role].unit if role in ROLES else ""
        if role and unit and standard and conversion(unit, standard) is None:
            self.add_error("unit", f"Use one of: {', '.join(unit_choices(role))}.")
        return self.cleaned_data

    @property
    def correction(self) -> Correction:
        said = self.cleaned_data
        role = None if said["role"] == AUTOMATIC else said["role"]
        return Correction(role=role, unit=said["unit"] or None, sign=said["sign"])
