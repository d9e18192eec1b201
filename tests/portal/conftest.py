import pytest
from django.db import transaction
from django.test import Client
from django.utils.module_loading import autodiscover_modules

from portal.accounts.models import User
from portal.jobs import running
from portal.projects.models import Assignment, Membership, Project, Role, Vessel
from tests.portal.gauged import add_simulated_log
from tests.portal.live import LivePortal, watched_page


@pytest.fixture(autouse=True)
def _database_and_files(db, settings, tmp_path, monkeypatch):
    """A test runs in one transaction that never commits, so commit hooks are called at once."""
    autodiscover_modules("tasks")
    settings.MEDIA_ROOT = tmp_path / "files"
    monkeypatch.setattr(transaction, "on_commit", lambda hook, *_, **__: hook())


@pytest.fixture
def project():
    return Project.objects.create(name="North Channel", water_density=1.025, soil_density=1.9)


@pytest.fixture
def assignment(project):
    vessel = Vessel.objects.create(name="Heron", pipe_diameter=0.8)
    return Assignment.objects.create(project=project, vessel=vessel)


@pytest.fixture
def simulated_log(assignment):
    return add_simulated_log(assignment)


def signed_in(name, project=None, role=None):
    client = Client()
    client.user = User.objects.create_user(name, password=f"{name}'s own password")
    client.force_login(client.user, backend="django.contrib.auth.backends.ModelBackend")
    if project:
        Membership.objects.create(project=project, user=client.user, role=role)
    return client


@pytest.fixture
def owner(project):
    return signed_in("owner", project, Role.OWNER)


@pytest.fixture
def editor(project):
    return signed_in("editor", project, Role.EDITOR)


@pytest.fixture
def viewer(project):
    return signed_in("viewer", project, Role.VIEWER)


@pytest.fixture
def outsider():
    """Owns another project, which gives no rights in this one."""
    return signed_in("outsider", Project.objects.create(name="Elsewhere"), Role.OWNER)


@pytest.fixture
def work_off():
    """Call it to run every queued job in this process, as a worker would."""
    return lambda: running.work_off("test")


@pytest.fixture
def portal(tmp_path):
    """A real `cutterhead serve` with its workers, on a database of its own."""
    with LivePortal(tmp_path) as running_portal:
        yield running_portal
    assert "Traceback" not in running_portal.log


@pytest.fixture
def page(portal):
    with watched_page(portal.url) as watched:
        yield watched
