from django.core.paginator import Paginator
from django.http import HttpResponse

from portal.accounts.requests import Request
from portal.projects.access import project_page, reach
from portal.projects.models import Project, Role

PAGE_ROWS = 100


def activity(request: Request, pk: int) -> HttpResponse:
    project = reach(request.user, Project, pk, Role.OWNER)
    entries = Paginator(project.activity.select_related("user"), PAGE_ROWS)
    context = {"page": entries.get_page(request.GET.get("page"))}
    return project_page(request, project, "projects/activity.html", context)
