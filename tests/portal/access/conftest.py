import pytest
from django.apps import apps
from django.core import serializers
from django.db import transaction

from tests.portal.access.world import build


@pytest.fixture(scope="session")
def _kept(tmp_path_factory):
    return {"files": tmp_path_factory.mktemp("world")}


@pytest.fixture
def world(_kept, settings, monkeypatch):
    """It is built once. Each later test gets a copy of its rows, and the same files."""
    settings.MEDIA_ROOT = _kept["files"]
    if "rows" in _kept:
        for row in serializers.deserialize("python", _kept["rows"]):
            row.save()
    else:
        _kept["things"] = build()
        models = [m for m in apps.get_models() if m.__module__.startswith("portal.")]
        rows = (row for model in models for row in model._base_manager.all())
        _kept["rows"] = serializers.serialize("python", rows)
    # What a request changes is rolled back, so it must not remove the files either.
    monkeypatch.setattr(transaction, "on_commit", lambda *_, **__: None)
    return _kept["things"]
