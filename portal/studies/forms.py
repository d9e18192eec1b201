"""The form of any study, made from its options."""

from collections.abc import Mapping, Sequence
from typing import Any

from django import forms
from django.forms import BoundField

from analytics.logs.log import Channel
from analytics.studies.study import Study
from portal.forms import validated
from portal.projects.models import Project, Vessel
from portal.studies.models import option_text

Schema = dict[str, Any]
EMPTY: tuple[Any, ...] = (None, "", [])


class ChannelTicks(forms.CheckboxSelectMultiple):
    template_name = "studies/_channel_ticks.html"


class OptionsForm(forms.Form):
    """`given` holds only what differs from the defaults, as `--set` would."""

    def __init__(
        self,
        data: Any,
        study: Study[Any],
        channels: Sequence[Channel],
        facts: Mapping[str, Any],
        initial: Mapping[str, Any],
    ) -> None:
        self.study, self.facts = study, facts
        self.given: dict[str, Any] = {}
        self.defaults = study.options().model_dump(mode="json")
        super().__init__(data)
        whole = study.options.model_json_schema()
        for name, schema in whole["properties"].items():
            if name not in study.unused:
                self._add(name, _plain(schema, whole), channels, initial)

    @property
    def featured_fields(self) -> list[BoundField]:
        return [self[name] for name in self.study.featured if name in self.fields]

    @property
    def folded_fields(self) -> list[tuple[str, list[BoundField], bool]]:
        """The other fields in groups, each open if it has a fault or a choice to show."""
        groups: dict[str, list[BoundField]] = {"Channels": [], "Method": [], "Vessel and site": []}
        for name, field in self.fields.items():
            if name not in self.study.featured:
                fact = name in (*Vessel.FACTS, *Project.FACTS)
                ticks = isinstance(field.widget, ChannelTicks)
                groups["Vessel and site" if fact else "Channels" if ticks else "Method"].append(
                    self[name]
                )
        return [
            (title, fields, any(field.errors or field.name in self.initial for field in fields))
            for title, fields in groups.items()
            if fields
        ]

    def clean(self) -> None:
        typed = {name: value for name, value in self.cleaned_data.items() if value not in EMPTY}
        if options := validated(self, self.study.options, {**self.facts, **typed}):
            usual = self.defaults | dict(self.facts)
            chosen = options.model_dump(mode="json", include=set(typed))
            self.given = {name: value for name, value in chosen.items() if value != usual[name]}

    def _add(
        self, name: str, schema: Schema, channels: Sequence[Channel], initial: Mapping[str, Any]
    ) -> None:
        field = self.fields[name] = _field_for(schema, channels)
        field.required = False
        field.label, field.help_text = schema.get("title", name), schema.get("description", "")
        as_text = isinstance(field, forms.CharField)
        if name in self.facts:
            field.widget.attrs["placeholder"] = option_text(self.facts[name])
        else:
            field.initial = _typed(self.defaults[name]) if as_text else self.defaults[name]
        if name in initial:
            value = initial[name]
            if schema.get("channels"):
                value = _headers(value, channels)
            self.initial[name] = _typed(value) if as_text else value
        if name == "target" and isinstance(field, forms.ChoiceField):
            self._offer_default_target(field, channels)

    def _offer_default_target(self, field: forms.ChoiceField, channels: Sequence[Channel]) -> None:
        usual = next((c for c in channels if c.role == self.study.default_target), None)
        text = f"As usual: {usual.name}" if usual else "Choose a channel"
        field.choices = [("", text), *_choices(channels)]


def _plain(schema: Schema, whole: Schema) -> Schema:
    """The schema with its "or nothing" and its reference resolved."""
    inner: Schema = next(
        (each for each in schema.get("anyOf", []) if each.get("type") != "null"), {}
    )
    merged = inner | schema
    return dict(whole.get("$defs", {}).get(merged.get("$ref", "").rpartition("/")[2], {}) | merged)


def _field_for(schema: Schema, channels: Sequence[Channel]) -> forms.Field:
    kind = schema.get("type")
    if schema.get("channels"):
        if kind == "array":
            return forms.MultipleChoiceField(choices=_choices(channels), widget=ChannelTicks)
        return forms.ChoiceField(choices=[("", "Choose it for me"), *_choices(channels)])
    if "enum" in schema:
        blank = [("", "Choose it for me")] if schema.get("default") is None else []
        return _one_of(schema["enum"], blank)
    if values := schema.get("items", {}).get("enum"):
        choices = [(value, value) for value in values]
        return forms.MultipleChoiceField(choices=choices, widget=forms.CheckboxSelectMultiple)
    if kind == "boolean":
        return forms.BooleanField()
    if kind in ("integer", "number"):
        number = forms.IntegerField if kind == "integer" else forms.FloatField
        return number(min_value=schema.get("minimum"), max_value=schema.get("maximum"))
    widget = forms.Textarea({"rows": 3}) if schema.get("multiline") else None
    return forms.CharField(max_length=schema.get("maxLength", 2000), widget=widget)


def _one_of(values: Sequence[Any], blank: list[tuple[str, str]]) -> forms.Field:
    by_text = {str(value): value for value in values}
    choices = [*blank, *((text, text) for text in by_text)]
    return forms.TypedChoiceField(choices=choices, coerce=by_text.get)


def _choices(channels: Sequence[Channel]) -> list[tuple[str, str]]:
    return [(c.name, c.name if c.unit in c.name else f"{c.name} ({c.unit})") for c in channels]


def _headers(named: Any, channels: Sequence[Channel]) -> Any:
    """The API may name a channel by its role, but the form offers headers."""
    if isinstance(named, list):
        return [_headers(name, channels) for name in named]
    header = {c.role: c.name for c in reversed(channels) if c.role} | {
        c.name: c.name for c in channels
    }
    return header.get(named, named)


def _typed(value: Any) -> Any:
    return ", ".join(map(option_text, value)) if isinstance(value, list) else value
