from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.forms.models import model_to_dict
from ninja import Field, Router, Status

from portal.api.access import Call, find, may_write, within
from portal.api.schemas import Given, Name, require_valid
from portal.projects.activity import record
from portal.projects.forms import ProjectForm, VesselForm
from portal.projects.models import Assignment
from portal.projects.signals import announce_facts

router = Router(tags=["Project and vessels"])


class ProjectFacts(Given):
    water_density: float | None = Field(None, description="t/m³")
    soil_density: float | None = Field(None, description="t/m³, in situ")
    grain_size: float | None = Field(None, description="mm")
    time_zone: str = ""
    shift_starts: str = Field("", examples=["06:00,18:00"])
    contract_volume: float | None = Field(None, description="m³")


class ProjectOut(ProjectFacts):
    id: int
    name: str
    simulated: bool
    may_write: bool = Field(description="Whether this token may change anything.")


class VesselFacts(Given):
    pipe_diameter: float | None = Field(None, description="m")
    pump_layout: str = ""
    max_cutter_power: float | None = Field(None, description="kW")
    max_swing_speed: float | None = Field(None, description="m/min")
    max_vacuum: float | None = Field(None, description="kPa")
    max_pump_power: float | None = Field(None, description="kW")


class NewVessel(VesselFacts):
    name: Name


class VesselOut(NewVessel):
    id: int


@router.get("/project", response=ProjectOut)
def get_project(request: Call) -> ProjectOut:
    """The project that the token opens."""
    project = request.auth.project
    facts = model_to_dict(project, ["id", "name", *project.FACTS])
    return ProjectOut(**facts, simulated=project.simulated, may_write=may_write(request.auth))


@router.patch("/project", response=ProjectOut)
def change_project(request: Call, given: ProjectFacts) -> ProjectOut:
    """Change the facts that are given. The logs and their production are brought up to date."""
    project = request.auth.project
    changed = model_to_dict(project) | given.model_dump(exclude_unset=True)
    require_valid(form := ProjectForm(changed, instance=project))
    record(project, request.user, "edited the project", form.save())
    if form.facts_changed:
        announce_facts(within(request, Assignment), request.user)
    return get_project(request)


@router.get("/vessels", response=list[VesselOut])
def list_vessels(request: Call) -> list[VesselOut]:
    vessels = within(request, Assignment).select_related("vessel")
    return [_described(assignment) for assignment in vessels.order_by("pk")]


@router.post("/vessels", response={201: VesselOut})
def add_vessel(request: Call, given: NewVessel) -> Status[VesselOut]:
    require_valid(form := VesselForm(given.model_dump()))
    with transaction.atomic():
        assignment = request.auth.project.assignments.create(vessel=form.save())
        record(assignment.project, request.user, "added the vessel", assignment)
    return Status(201, _described(assignment))


@router.get("/vessels/{int:vessel}", response=VesselOut)
def get_vessel(request: Call, vessel: int) -> VesselOut:
    return _described(find(request, Assignment, vessel))


@router.patch("/vessels/{int:vessel}", response=VesselOut)
def change_vessel(request: Call, vessel: int, given: VesselFacts) -> VesselOut:
    """Change the facts that are given."""
    assignment = find(request, Assignment, vessel)
    if assignment.vessel.assignments.exclude(pk=assignment.pk).exists():
        raise PermissionDenied(
            "This vessel is on another project too, whose results depend on its facts. "
            "A token opens one project, so change them on the vessel's page."
        )
    changed = model_to_dict(assignment.vessel) | given.model_dump(exclude_unset=True)
    require_valid(form := VesselForm(changed, instance=assignment.vessel))
    record(assignment.project, request.user, "edited the vessel", form.save())
    if form.facts_changed:
        announce_facts([assignment], request.user)
    return _described(assignment)


def _described(assignment: Assignment) -> VesselOut:
    return VesselOut(**model_to_dict(assignment.vessel) | {"id": assignment.pk})
