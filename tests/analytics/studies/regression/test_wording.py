import pytest

from analytics.evaluation.bootstrap import Gain
from analytics.results.result import Result
from analytics.studies.regression import figures, findings


@pytest.mark.parametrize(
    ("target", "title"),
    [("Swing distance m", "Swing distance m"), ("Depth (m)", "Depth (m)"), ("Trim", "Trim (m)")],
)
def test_an_axis_has_its_unit_once_even_if_a_word_holds_its_letters(target, title):
    result = Result(title="", target=target, unit="m")
    assert figures.target_title(result) == title
    assert figures.error_title(result, "Estimated") == "Estimated (m)"


def test_the_interval_of_a_clear_loss_is_told_from_small_to_large():
    told = findings.change(Gain(value=-2, low=-3, high=-1, reference=10))
    assert told == "an MAE 20.0% higher (95% interval: 10.0% higher to 30.0% higher)"
