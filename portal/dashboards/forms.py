from typing import Any

from django import forms

from portal.dashboards.models import DelayNote, Survey

FIRST_YEAR, LAST_YEAR = 1971, 2199


class StretchForm(forms.ModelForm):  # type: ignore[type-arg]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name in ("start", "end"):
            self.fields[name].widget = forms.DateTimeInput({"type": "datetime-local"})

    def clean(self) -> None:
        start, end = self.cleaned_data.get("start"), self.cleaned_data.get("end")
        if start and end and end <= start:
            self.add_error("end", "It must end after it starts.")
        elif start and end and (start.year < FIRST_YEAR or end.year > LAST_YEAR):
            self.add_error(None, f"The years must be from {FIRST_YEAR} to {LAST_YEAR}.")


class SurveyForm(StretchForm):
    heading = "Enter a survey"
    intro = "The times of two surveys, on the project's clock, and the volume removed between them."
    volume = forms.FloatField(label="Volume removed (m³)", min_value=1, max_value=1e9)

    class Meta:
        model = Survey
        fields = ["start", "end", "volume"]


class DelayNoteForm(StretchForm):
    heading = "Explain a delay"
    intro = "Why the vessel did not dredge, with the times on the project's clock."

    class Meta:
        model = DelayNote
        fields = ["start", "end", "text"]


class PeriodForm(forms.Form):
    day = forms.DateField(label="First day", widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"))
    last_day = forms.DateField(
        required=False,
        widget=day.widget,
        help_text="For a week or a month. Leave it empty to report one day, by shift and hour.",
    )
