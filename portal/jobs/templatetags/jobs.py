from collections.abc import Iterable
from typing import Any

from django import template

from portal.jobs.status import status_of

register = template.Library()
register.simple_tag(status_of)


@register.filter
def any_active(holders: Iterable[Any]) -> bool:
    return any(holder.job.active for holder in holders)
