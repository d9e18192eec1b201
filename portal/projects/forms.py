from typing import Any

from django import forms

from analytics.studies.production_report.options import ProductionOptions
from portal.accounts.models import User
from portal.forms import validated
from portal.projects.models import Project, Role, Vessel

# The production study takes every fact, and so states every fact's meaning and bounds.
FACTS = ProductionOptions.model_fields


class FactsForm(forms.ModelForm):  # type: ignore[type-arg]
    """A fact is refused here if the studies that it reaches would refuse it."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, field in self.fields.items():
            if name in FACTS and not field.help_text:
                field.help_text = FACTS[name].description or ""

    def clean(self) -> None:
        given = {
            name: value
            for name, value in self.cleaned_data.items()
            if name in FACTS and value not in (None, "")
        }
        validated(self, ProductionOptions, given)

    @property
    def facts_changed(self) -> bool:
        return bool(set(self.changed_data) & set(self.instance.FACTS))


class ProjectForm(FactsForm):
    class Meta:
        model = Project
        fields = ["name", "description", *Project.FACTS]
        widgets = {
            "time_zone": forms.TextInput({"placeholder": "Such as Asia/Shanghai"}),
            "shift_starts": forms.TextInput({"placeholder": FACTS["shift_starts"].default}),
        }


class VesselForm(FactsForm):
    class Meta:
        model = Vessel
        fields = ["name", *Vessel.FACTS]
        help_texts = {"pump_layout": "Such as: one underwater pump, two inboard."}


class RoleForm(forms.Form):
    role = forms.TypedChoiceField(
        choices=Role.choices,
        coerce=int,
        initial=Role.EDITOR,
        help_text="Viewers read. Editors also upload and run studies. Owners also manage members.",
    )


class InvitationForm(RoleForm):
    prefix = "invite"
    field_order = ["recipient"]
    recipient = forms.CharField(label="Who it is for", max_length=120)


class MemberForm(RoleForm):
    field_order = ["username"]
    username = forms.CharField(label="User name", help_text="Of someone who has an account.")

    def clean_username(self) -> User:
        user = User.objects.filter(username=self.cleaned_data["username"], is_active=True).first()
        if user is None:
            raise forms.ValidationError("No one has this user name.")
        return user
