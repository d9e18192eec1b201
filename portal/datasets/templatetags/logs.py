from django import template

from analytics.logs.clock import Clock
from analytics.logs.reading.options import size_text
from portal.datasets.moments import moment_text

register = template.Library()
register.filter("size", size_text)


@register.filter
def moment(time: float, clock: Clock) -> str:
    return moment_text(clock, time)


@register.filter
def pairs(by_column: dict[str, str]) -> list[tuple[str, str]]:
    """In a template, `.items` would find a column that is named "items" first."""
    return list(by_column.items())
