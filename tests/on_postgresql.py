"""Runs pytest, with these arguments, against a PostgreSQL server that lasts just as long."""

import os
import subprocess
import sys

import pytest

from tests.deployment.servers import Postgres

if __name__ == "__main__":
    try:
        server = Postgres()
    except pytest.skip.Exception as reason:
        print(f"Skipped: {reason}")
        sys.exit(0)
    with server:
        environment = os.environ | {"CUTTERHEAD_DATABASE_URL": server.url()}
        sys.exit(subprocess.call([sys.executable, "-m", "pytest", *sys.argv[1:]], env=environment))
