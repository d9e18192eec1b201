"""Install Cutterhead and run lint, types, import rules and tests."""

import argparse
import subprocess
import sys

from environment import CHECKOUT, PROGRAMS, install


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other arguments go to pytest.")
    parser.add_argument("--all", action="store_true", help="add the slow fault and fuzz tests")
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
    failed = []
    for program, *arguments in checks:
        print(f"\n$ {program} {' '.join(arguments)}", flush=True)
        if subprocess.call([PROGRAMS / program, *arguments], cwd=CHECKOUT):
            failed.append(program)
    if failed:
        print(f"\nFailed: {', '.join(failed)}")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
