"""The tags and filters of `{% load site %}`."""

from datetime import datetime
from typing import Any

from django import template
from django.utils import timezone
from django.utils.html import format_html
from django.utils.text import capfirst
from django.utils.timesince import timesince

from analytics.results import words

register = template.Library()


@register.filter
def number(value: Any) -> str:
    return words.number(value) if isinstance(value, int | float) else "–"


@register.filter
def duration(seconds: float) -> str:
    return words.duration(round(seconds))


@register.filter
def ago(moment: datetime) -> str:
    recent = (timezone.now() - moment).total_seconds() < 60
    shown = "just now" if recent else f"{timesince(moment, depth=1)} ago"
    exact = f"{moment:%Y-%m-%d %H:%M %Z}"
    return format_html('<time datetime="{}" title="{}">{}</time>', moment.isoformat(), exact, shown)


@register.filter
def facts(holder: Any) -> list[tuple[str, str]]:
    """The label and value of each fact of a vessel or project that is filled in."""
    values = {holder._meta.get_field(name): getattr(holder, name) for name in holder.FACTS}
    return [
        (capfirst(field.verbose_name), f"{value:,.10g}" if isinstance(value, float) else value)
        for field, value in values.items()
        if value not in (None, "")
    ]


@register.simple_tag(takes_context=True)
def nav_link(context: template.Context, url: str, text: str) -> str:
    current = "page" if context["request"].path == url else "false"
    return format_html('<a href="{}" aria-current="{}">{}</a>', url, current, text)


@register.inclusion_tag("_post_button.html")
def post_button(url: str, text: str, style: str = "", confirm: str = "") -> dict[str, str]:
    return {"url": url, "text": text, "style": style, "confirm": confirm}
