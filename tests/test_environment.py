"""The scripts make .venv with the project's Python, whichever one runs them."""

import shutil
import subprocess
import sys
from pathlib import Path

SCRIPTS = Path(__file__).parent.parent / "scripts"


def test_without_the_projects_python_the_old_environment_stays_and_the_message_names_it(tmp_path):
    shutil.copytree(SCRIPTS, tmp_path / "scripts")
    (tmp_path / ".python-version").write_text("3.99\n")
    (tmp_path / "pyproject.toml").touch()
    (kept := tmp_path / ".venv" / "bin").mkdir(parents=True)
    ended = subprocess.run([sys.executable, tmp_path / "scripts/start.py"], capture_output=True)
    assert ended.returncode == 1
    assert ended.stderr.startswith(b"Cutterhead needs Python 3.99, and this is 3.")
    assert kept.exists()
