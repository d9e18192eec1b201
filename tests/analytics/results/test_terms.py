from analytics.results.render import result_html
from analytics.results.result import Result
from analytics.results.terms import terms_in


def test_only_whole_words_are_terms():
    assert list(terms_in("Held-out rows of the bridge's BAR chart: MAE 2")) == ["Held-out", "MAE"]


def test_a_result_explains_the_terms_that_it_uses_and_no_others():
    result = Result(title="A study", findings=["It was off by 2 points."])
    result.add_table("errors", "Errors", {"model": "Model"}, [{"model": "Ridge"}])
    page = result_html(result)
    assert "<dt>Points</dt>" in page
    assert "<dt>Ridge</dt>" in page
    assert "LSTM" not in page
    assert "What the terms mean" not in result_html(Result(title="A study", findings=["Fine."]))
