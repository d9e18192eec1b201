import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

CHECKOUT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def shared_data():
    """Logs that are not ours to ship; CUTTERHEAD_TEST_DATA names their folder."""
    folder = Path(os.environ.get("CUTTERHEAD_TEST_DATA", CHECKOUT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("CUTTERHEAD_TEST_DATA does not name a folder of trial logs")
    return folder
