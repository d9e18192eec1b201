from dataclasses import dataclass

from portal.projects.models import Project, Role
from portal.quota import result_bytes, stored_bytes


@dataclass(frozen=True)
class Usage:
    project: Project
    owners: str
    logs: int
    results: int

    @property
    def total(self) -> int:
        return self.logs + self.results


def usage_by_project() -> list[Usage]:
    """Largest first."""
    usages = [
        Usage(
            project,
            ", ".join(str(m.user) for m in project.memberships.all() if m.role == Role.OWNER),
            stored_bytes(project),
            result_bytes(project),
        )
        for project in Project.objects.prefetch_related("memberships__user")
    ]
    return sorted(usages, key=lambda usage: -usage.total)
