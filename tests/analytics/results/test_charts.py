from analytics.logs.clock import Clock
from analytics.logs.log import Period
from analytics.results.charts import shades


def test_labels_of_close_periods_take_lines_of_their_own_while_there_are_any():
    periods = [Period(start=at, end=at + 1, code="frozen") for at in (10, 12, 14, 16, 500)]
    shapes = shades(Clock(kind="seconds"), periods, span=1000)
    lines = [shape.get("label", {}).get("padding") for shape in shapes]
    assert lines[0] < lines[1] < lines[2]
    assert lines[3:] == [None, lines[0]]
