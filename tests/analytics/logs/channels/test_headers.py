from pathlib import Path

import pytest

from analytics.logs.channels.understand import understand
from analytics.logs.log import log_of

LINES = Path(__file__).with_name("headers.txt").read_text(encoding="utf-8").splitlines()[1:]


@pytest.mark.parametrize("line", LINES, ids=lambda line: line.partition(":")[0])
def test_each_spelling_gets_its_role_and_no_other(line):
    heading, _, headers = line.partition(": ")
    role, reading = heading.split()
    found = {
        header: understand(log_of({header: [float(reading)] * 5})).channels[0].role or "none"
        for header in headers.split(" | ")
    }
    assert {header: got for header, got in found.items() if got != role} == {}
