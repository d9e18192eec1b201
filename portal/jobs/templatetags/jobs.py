from django import template

from portal.jobs.status import status_of

register = template.Library()
register.simple_tag(status_of)
