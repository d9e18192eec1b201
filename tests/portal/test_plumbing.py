import json
import logging

import pytest
from django.core.mail import mailers
from django.core.management import call_command
from django.urls import reverse

from portal import files
from portal.environment import smtp_options
from portal.log_format import JsonFormatter


def test_the_migrations_match_the_models():
    call_command("makemigrations", check=True, dry_run=True)


def test_an_email_address_reaches_djangos_mailer_whole(settings):
    address = "smtp+tls://me%40firm:p%2Fw@mail.test:2587"
    settings.MAILERS = {"default": {"OPTIONS": smtp_options(address)}}
    smtp = mailers.default
    assert (smtp.host, smtp.port, smtp.use_tls, smtp.use_ssl) == ("mail.test", 2587, True, False)
    assert (smtp.username, smtp.password) == ("me@firm", "p/w")


def test_the_log_holds_no_token_or_password():
    text = "Error: /setup/f8669535e1ca9aac312b0feba714/ at redis://:hunter2@cache/0 in /runs/12/"
    record = logging.LogRecord("portal", logging.ERROR, "", 0, text, (), None)
    message = json.loads(JsonFormatter().format(record))["message"]
    assert message == "Error: /setup/***/ at redis://***@cache/0 in /runs/12/"


def test_a_store_that_is_not_a_folder_still_gives_workers_a_path(settings):
    remote = {"BACKEND": "django.core.files.storage.InMemoryStorage"}
    settings.STORAGES = settings.STORAGES | {"default": remote}
    name = files.store("projects/1/logs/2/log.parquet", b"rows")
    assert files.local_path(name).read_bytes() == b"rows"
    files.remove_folder("projects/1")
    assert not files.default_storage.exists(name)


def test_a_download_name_cannot_break_out_of_its_header():
    header = files.download(b"", '../产量"\r\nSet-Cookie: x.csv')["Content-Disposition"]
    assert header == "attachment; filename*=utf-8''.._%E4%BA%A7%E9%87%8F___Set-Cookie_%20x.csv"


@pytest.mark.parametrize(("host", "offered"), [("testserver", True), ("elsewhere.example", False)])
def test_a_refusal_leads_back_to_the_portals_own_page_only(project, viewer, host, offered):
    address = reverse("studies:compare", args=[project.pk])
    page = viewer.get(address, headers={"Referer": f"http://{host}/fleet/"}).text
    assert (f'href="http://{host}/fleet/">Go back' in page) == offered
