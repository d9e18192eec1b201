"""Makes and fills the checkout's .venv, with the standard library alone."""

import hashlib
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
VENV = CHECKOUT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")
VERSION = (CHECKOUT / ".python-version").read_text().strip()


def install(requirements: str) -> None:
    """Install these requirements and the project, unless that is done and nothing has changed."""
    recipes = sorted([*CHECKOUT.glob("requirements*.txt"), CHECKOUT / "pyproject.toml"])
    wanted = hashlib.sha256(b"".join([bytes(CHECKOUT), *map(Path.read_bytes, recipes)])).hexdigest()
    receipt = VENV / f"{requirements}.installed"
    if not any(PROGRAMS.glob(f"pip{VERSION}*")):
        # Cleared, since it may be another Python's, or half made.
        subprocess.check_call([interpreter(), "-m", "venv", "--clear", VENV])
    if receipt.exists() and receipt.read_text() == wanted:
        return
    print("Installing into .venv. The first time, this takes a few minutes.", flush=True)
    pip = [str(PYTHON), "-m", "pip", "install", "--disable-pip-version-check"]
    if subprocess.call([*pip, "-r", requirements, "-e", "."], cwd=CHECKOUT):
        sys.exit("The installation failed, for the reason above. Run the same command to go on.")
    receipt.write_text(wanted)


def interpreter() -> str:
    """The Python that every pinned library has a build for, whichever one runs this script."""
    if sysconfig.get_python_version() == VERSION:
        return sys.executable
    return shutil.which(f"python{VERSION}") or sys.exit(
        f"Cutterhead needs Python {VERSION}, and this is {sysconfig.get_python_version()}. "
        f"Install {VERSION} beside it, from python.org or with `uv python install {VERSION}`, "
        f"and run this script with it."
    )
