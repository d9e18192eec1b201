"""docker-compose.yml, short of building its image: that takes a Docker engine."""

import re
import subprocess
import sys

import pytest

from tests.deployment.portals import CHECKOUT, Team, clean_environment, compose_config
from tests.deployment.scene import simulated_log
from tests.deployment.servers import S3, free_port, tls_proxy
from tests.deployment.visitor import Visitor
from tests.portal.live import wait_until


def test_djangos_deployment_checks_are_clean(tmp_path):
    settings = {"CUTTERHEAD_DATA_DIR": tmp_path, "CUTTERHEAD_URL": "https://portal.example"}
    command = [sys.executable, "manage.py", "check", "--deploy", "--fail-level", "DEBUG"]
    said = subprocess.check_output(command, cwd=CHECKOUT, env=clean_environment(**settings))
    assert b"no issues (0 silenced)" in said


def test_the_image_is_given_what_it_copies_and_does_not_run_as_root():
    steps = (CHECKOUT / "Dockerfile").read_text().splitlines()
    copied = {name for step in steps if step.startswith("COPY") for name in step.split()[1:-1]}
    let_in = re.findall(r"^!(.+)", (CHECKOUT / ".dockerignore").read_text(), re.MULTILINE)
    assert copied == set(let_in)
    assert all((CHECKOUT / name).exists() for name in copied)
    assert [step for step in steps if step.startswith("USER")] == ["USER 10001"]


@pytest.mark.slow
def test_only_the_web_port_is_published_and_every_server_is_watched(tmp_path):
    services = compose_config(tmp_path)["services"]
    published = [
        (name, port["host_ip"], port["published"])
        for name, service in services.items()
        for port in service.get("ports", [])
    ]
    assert published == [("web", "127.0.0.1", "8000")]
    lasting = {name for name, service in services.items() if "restart" in service}
    assert lasting == {"web", "workers", "sweeper", "database", "broker"}
    assert all("healthcheck" in services[name] for name in lasting)
    assert "container_name" not in services["workers"]


@pytest.mark.slow
def test_the_services_share_only_database_broker_and_bucket_and_work_behind_a_tls_proxy(tmp_path):
    content, port = simulated_log(hours=2), free_port()
    address = f"https://localhost:{port}"
    settings = {"CUTTERHEAD_URL": address, "CUTTERHEAD_WORKERS": 1}
    with (
        S3(tmp_path / "s3") as s3,
        Team(tmp_path, apart=True, **settings, **s3.settings) as team,
        tls_proxy(tmp_path / "proxy", port, behind=team.port),
    ):
        assert all(map(team.healthy, ("web", "workers", "sweeper", "database", "broker")))
        assert Visitor(team.url).send("/sign-in/").headers["Location"] == f"{address}/sign-in/"
        assert team.setup_link.startswith(f"{address}/setup/")
        engineer = Visitor(address, ca_certs=tmp_path / "proxy" / "certificate.pem")
        engineer.sign_up(team.setup_link, "engineer").start_project()
        assert engineer.cookies["cutterhead_session"]["secure"]

        upload = engineer.upload(content)
        wait_until(team.idle, "the log and its automatic studies")
        assert team.sql("SELECT DISTINCT state, error FROM jobs_job") == [("done", "")]
        assert engineer.get(f"/files/{upload.file}/original/") == content
        run = team.one("SELECT id FROM studies_run WHERE kind = 'production'")
        assert b"volume_m3" in engineer.get(f"/runs/{run}/files/result.json")
        assert f"projects/{engineer.project}/runs/{run}/result.json" in s3.names()
        assert not list(tmp_path.glob("*-data/files/*"))

        report = engineer.create(f"/runs/{run}/validation-report/")
        version = engineer.create(f"/reports/{report}/publish/")
        page = engineer.post(f"/published/{version}/share/", recipient="The client", days=7).data
        shared = re.search(r"https?://[\w.:]+/shared/[\w-]+/", page.decode())[0]
        links = [shared, engineer.invitation(), team.setup_link]
        assert all(link.startswith(f"{address}/") for link in links)
        assert b"Heron" in engineer.get(shared)

        secrets = team.secrets()
        team.make_secrets()
        assert team.secrets() == secrets
        assert len(set(secrets.values())) == 3
        logged = team.log.replace(f"link: {team.setup_link}", "")
        hidden = [*secrets.values(), *(link.split("/")[-2] for link in links)]
        assert [secret for secret in hidden if secret in logged] == []
        assert "Traceback" not in logged
