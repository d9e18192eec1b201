from typing import TYPE_CHECKING, Any, ClassVar

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from analytics.logs.facts import Facts
from portal.files import ROOT, remove_folder_with

if TYPE_CHECKING:
    from pydantic import BaseModel


class Role(models.IntegerChoices):
    """Each role may do all that a lower one may."""

    VIEWER = 1
    EDITOR = 2
    OWNER = 3


class Deletable(models.Model):
    """Deleting only sets the date, which hides the row and all that lies under it."""

    # The least role that may delete and restore it.
    keeper: ClassVar[Role] = Role.EDITOR

    deleted_at = models.DateTimeField(null=True, blank=True, editable=False)

    class Meta:
        abstract = True


class Project(Deletable):
    # The lookups that lead from a model to its project: see portal.projects.access.
    project_path: ClassVar[str] = ""
    keeper = Role.OWNER
    FACTS = (
        "water_density",
        "soil_density",
        "grain_size",
        "time_zone",
        "shift_starts",
        "contract_volume",
    )

    name = models.CharField(max_length=120)
    description = models.CharField(max_length=500, blank=True)
    simulated = models.BooleanField(default=False, editable=False)
    water_density = models.FloatField("water density (t/m³)", null=True, blank=True)
    soil_density = models.FloatField("soil density (t/m³)", null=True, blank=True)
    grain_size = models.FloatField("grain size (mm)", null=True, blank=True)
    time_zone = models.CharField(max_length=64, blank=True)
    shift_starts = models.CharField(max_length=200, blank=True)
    contract_volume = models.FloatField("contract volume (m³)", null=True, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["name", "pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("projects:detail", args=[self.pk])

    @property
    def folder(self) -> str:
        return f"{ROOT}/{self.pk}"


remove_folder_with(Project)


class Membership(models.Model):
    project_path: ClassVar[str] = "project"

    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.PositiveSmallIntegerField(choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_each")]

    def __str__(self) -> str:
        return f"{self.user} as {self.get_role_display().lower()}"


class InvitationQuerySet(models.QuerySet["Invitation"]):
    def usable(self) -> InvitationQuerySet:
        """An invitation is only as good as its sender's own standing."""
        return self.filter(
            expires_at__gt=timezone.now(),
            project__deleted_at=None,
            invited_by__is_active=True,
            project__memberships__user=models.F("invited_by"),
            project__memberships__role=Role.OWNER,
        )


class Invitation(models.Model):
    """Lets in the first person who brings its token, of which only a hash is kept."""

    project_path: ClassVar[str] = "project"

    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    recipient = models.CharField(max_length=120)
    role = models.PositiveSmallIntegerField(choices=Role)
    token_hash = models.CharField(max_length=64, unique=True)
    invited_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    expires_at = models.DateTimeField()

    objects = InvitationQuerySet.as_manager()

    def __str__(self) -> str:
        return f"{self.recipient} as {self.get_role_display().lower()}"


class Vessel(models.Model):
    """Only what is true of the vessel wherever it works. Its logs belong to an Assignment."""

    FACTS = (
        "pipe_diameter",
        "pump_layout",
        "max_cutter_power",
        "max_swing_speed",
        "max_vacuum",
        "max_pump_power",
    )

    name = models.CharField(max_length=120)
    pipe_diameter = models.FloatField("pipe diameter (m)", null=True, blank=True)
    pump_layout = models.CharField(max_length=200, blank=True)
    max_cutter_power = models.FloatField("cutter power limit (kW)", null=True, blank=True)
    max_swing_speed = models.FloatField("swing speed limit (m/min)", null=True, blank=True)
    max_vacuum = models.FloatField("vacuum limit (kPa)", null=True, blank=True)
    max_pump_power = models.FloatField("pump power limit (kW)", null=True, blank=True)

    def __str__(self) -> str:
        return self.name


class Assignment(Deletable):
    """A vessel on a project."""

    project_path: ClassVar[str] = "project"
    keeper = Role.OWNER

    project = models.ForeignKey(Project, models.CASCADE, related_name="assignments")
    vessel = models.ForeignKey(Vessel, models.PROTECT, related_name="assignments")

    class Meta:
        verbose_name = "vessel"
        constraints = [models.UniqueConstraint(fields=["project", "vessel"], name="assigned_once")]

    def __str__(self) -> str:
        return self.vessel.name

    def get_absolute_url(self) -> str:
        return reverse("projects:vessel", args=[self.pk])

    def facts(self, wanted: type[BaseModel] = Facts) -> dict[str, Any]:
        """The vessel's and the project's facts that are filled in and that `wanted` asks for."""
        holders: tuple[Vessel, Project] = (self.vessel, self.project)
        return {
            name: value
            for holder in holders
            for name in holder.FACTS
            if name in wanted.model_fields and (value := getattr(holder, name)) not in (None, "")
        }


class Activity(models.Model):
    """Who did what. It keeps the subject's name, so that it outlives the subject."""

    project_path: ClassVar[str] = "project"

    project = models.ForeignKey(Project, models.CASCADE, related_name="activity")
    # Empty for what the portal did by itself.
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    verb = models.CharField(max_length=60)
    subject = models.TextField()
    url = models.CharField(max_length=200, blank=True)
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.user or 'Cutterhead'} {self.verb} {self.subject}"
