"""Install Cutterhead and run lint, types, import rules and tests."""

import argparse
import subprocess
import sys

from environment import CHECKOUT, PROGRAMS, install

USE_THE_DATABASE = ["tests/portal", "tests/stored", "--ignore=tests/portal/cli"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other arguments go to pytest.")
    slow = "add the slow fault and fuzz tests, and run the portal's tests on PostgreSQL too"
    parser.add_argument("--all", action="store_true", help=slow)
    args, for_pytest = parser.parse_known_args()
    install("requirements-dev.txt")

    pytest = ["pytest", "--numprocesses=auto", "--maxprocesses=4", "-ra", *for_pytest]
    checks = [
        ["ruff", "check"],
        ["ruff", "format", "--check"],
        ["mypy"],
        ["lint-imports"],
        pytest if args.all else [*pytest, "-m", "not slow"],
    ]
    if args.all:
        checks.append(["python", "-m", "tests.on_postgresql", *pytest[1:], *USE_THE_DATABASE])
    failed = []
    for program, *arguments in checks:
        print(f"\n$ {program} {' '.join(arguments)}", flush=True)
        if subprocess.call([PROGRAMS / program, *arguments], cwd=CHECKOUT):
            failed.append(" ".join([program, *arguments[:2]]))
    if failed:
        print(f"\nFailed: {', '.join(failed)}")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
