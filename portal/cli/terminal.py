"""Names come from other people's files, and a terminal obeys the control codes in them."""

import re
import sys

# All but the new line, and the codes that reverse the direction of writing.
CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def inert(text: str) -> str:
    return CONTROLS.sub(" ", text)


def say(text: str) -> None:
    print(inert(text))


def warn(text: str) -> None:
    print(inert(text), file=sys.stderr)
