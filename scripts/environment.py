"""Makes and fills the checkout's .venv, with the standard library alone."""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
VENV = CHECKOUT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")


def install(requirements: str) -> None:
    """Install these requirements and the project, unless that is done and nothing has changed."""
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"Cutterhead needs Python 3.11 or newer, and this is {sys.version.split()[0]}.")
    recipes = sorted([*CHECKOUT.glob("requirements*.txt"), CHECKOUT / "pyproject.toml"])
    wanted = hashlib.sha256(b"".join([bytes(CHECKOUT), *map(Path.read_bytes, recipes)])).hexdigest()
    receipt = VENV / f"{requirements}.installed"
    if receipt.exists() and receipt.read_text() == wanted:
        return
    print("Installing into .venv. The first time, this takes a few minutes.", flush=True)
    if not any(PROGRAMS.glob("pip*")):
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    pip = [str(PYTHON), "-m", "pip", "install", "--disable-pip-version-check"]
    if subprocess.call([*pip, "-r", requirements, "-e", "."], cwd=CHECKOUT):
        sys.exit("The installation failed, for the reason above. Run the same command to go on.")
    receipt.write_text(wanted)
