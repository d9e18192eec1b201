from typing import Any

from django import forms
from django.db.models import QuerySet

from analytics.results.document import contents
from analytics.results.result import Result
from portal.reports.models import Comment, Report


class TitleForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Report
        fields = ["title"]


class CommentForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Comment
        fields = ["text"]
        widgets = {"text": forms.Textarea({"rows": 2})}


class TextForm(forms.Form):
    heading = forms.CharField(max_length=200, required=False)
    text = forms.CharField(max_length=20_000, required=False, widget=forms.Textarea({"rows": 5}))

    def clean(self) -> None:
        if not self.errors and not any(self.cleaned_data.values()):
            raise forms.ValidationError("Write a heading, some text, or both.")


class ShareForm(forms.Form):
    recipient = forms.CharField(
        label="Who it is for", max_length=120, help_text="So that you can tell links apart."
    )
    days = forms.TypedChoiceField(
        label="It works for",
        choices=[(1, "1 day"), (7, "7 days"), (30, "30 days"), (90, "90 days"), (365, "1 year")],
        coerce=int,
        initial=30,
    )


class CopyForm(forms.Form):
    """Which pieces of a result go into which report."""

    def __init__(
        self, result: Result, reports: QuerySet[Report], *args: Any, **kwargs: Any
    ) -> None:
        super().__init__(*args, **kwargs)
        self.fields["report"] = forms.ModelChoiceField(
            reports, label="Add to", empty_label="A new report", required=False
        )
        self.groups = {group: pieces for group, pieces in contents(result).items() if pieces}
        for group, pieces in self.groups.items():
            self.fields[group] = forms.MultipleChoiceField(
                label=group,
                choices=list(pieces.items()),
                widget=forms.CheckboxSelectMultiple,
                required=False,
            )

    @property
    def chosen(self) -> set[str]:
        return {key for group in self.groups for key in self.cleaned_data.get(group, [])}

    def clean(self) -> None:
        if not self.chosen:
            raise forms.ValidationError("Tick at least one finding, number, figure or table.")
