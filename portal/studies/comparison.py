"""Runs side by side, as a Result of their own."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from analytics.results import charts
from analytics.results.result import Result
from analytics.results.words import number, quantity, titled
from portal.studies.models import Run, option_text

SCORES = {"mae": "MAE", "rmse": "RMSE", "r2": "R²"}


def compare(runs: Sequence[Run]) -> Result:
    """The runs must all be finished."""
    result = Result(title="Comparison")
    settings = [_settings(run) for run in runs]
    differing = [
        name
        for name in dict.fromkeys(name for each in settings for name in each)
        if any(each.get(name) != settings[0].get(name) for each in settings)
    ]
    scored = [run for run in runs if run.mae is not None]
    alike = len({(run.target, run.unit) for run in scored}) == 1
    result.findings = [
        _verdict(scored, differing, alike),
        *(f"{_name_of(r)}: {r.verdict}" for r in runs),
    ]

    values = {name: [option_text(each.get(name)) for each in settings] for name in differing}
    _add_side_by_side(result, "differences", "What differs", "Setting", runs, values)
    if alike and len(scored) > 1:
        _add_error_chart(result, scored)
    if scored:
        _add_metrics(result, scored)
    headlines = [
        {titled(each["text"], each["unit"]): number(each["value"]) for each in run.headline}
        for run in runs
    ]
    rows = {name: [each.get(name) for each in headlines] for name in _union(headlines)}
    _add_side_by_side(result, "headlines", "Headline figures", "Figure", runs, rows)
    return result


def _name_of(run: Run) -> str:
    """Every figure from a published protocol or from simulated data says so."""
    cautions = ["published"] * (run.protocol == "published") + ["simulated"] * run.simulated
    return f"{run} ({', '.join(cautions)})" if cautions else str(run)


def _settings(run: Run) -> dict[str, Any]:
    fields = run.study.options.model_fields
    options = run.parsed_options.model_dump(mode="json") | {"target": run.target}
    return {
        "Study": run.title,
        "Log": f"{run.dataset.vessel}, {run.version}",
        "Earlier logs": len(run.earlier),
        "Tested on": run.test_name or None,
        "Given a saved sensor": bool(run.model_file),
        **{fields[name].title or name: value for name, value in options.items()},
    }


def _verdict(scored: Sequence[Run], differing: Sequence[str], alike: bool) -> str:
    if len(scored) < 2:
        return "Fewer than two of these runs score a model, so only their figures are compared."
    if not alike:
        return "These runs differ in target or unit, so their errors cannot be ranked."
    if len({run.protocol for run in scored}) > 1:
        if len(scored) == 2 and list(differing) == ["Protocol"]:
            return _leakage(*sorted(scored, key=lambda run: run.protocol))
        return (
            "These runs differ in protocol, so their errors cannot be ranked: published ones leak."
        )
    best, second, *_ = sorted(scored, key=lambda run: run.mae or 0)
    if best.mae == second.mae:
        return f"{best} and {second} have the same MAE, {_error(best, best.mae)}."
    same_rows = not {"Log", "Earlier logs", "Tested on", "Training share"} & set(differing)
    caveat = (
        "No interval is drawn between runs, so a small gap may be noise."
        if same_rows
        else "They were tested on different rows, so the gap is not the models' alone."
    )
    return (
        f"{best} has the lowest MAE, {_error(best, best.mae)} with {best.main_model}; "
        f"next is {second} with {_error(second, second.mae)}. {caveat}"
    )


def _leakage(deployable: Run, published: Run) -> str:
    """Set like against like: the published run's own model, wherever both runs have it."""
    own = {row["model"]: row["mae"] for row in deployable.metrics if row["mae"] is not None}
    model = published.main_model
    claimed, honest = published.mae or 0, own.get(model, deployable.mae or 0)
    both = (
        f"With the paper's own set-up, {model} shows an MAE of {_error(published, claimed)}. "
        f"What would hold on board is {_error(deployable, honest)}"
    )
    if claimed >= honest:
        return f"{both}, so on this log the paper's set-up does not flatter it."
    return f"{both}: the paper's set-up hides {1 - claimed / honest:.0%} of the error."


def _add_error_chart(result: Result, runs: Sequence[Run]) -> None:
    errors = [{row["model"]: row["mae"] for row in run.metrics} for run in runs]
    models = _union(errors)
    series = {
        _name_of(run): [each.get(model) for model in models]
        for run, each in zip(runs, errors, strict=True)
    }
    chart = charts.bars(models, series, "Model", titled("MAE", runs[0].error_unit))  # type: ignore[arg-type]
    result.add_figure("errors", f"Error in {runs[0].target} on held-out rows", chart)


def _add_metrics(result: Result, runs: Sequence[Run]) -> None:
    columns = {"run": "Run", "model": "Model", "target": "Target", "unit": "Errors in", **SCORES}
    rows = [
        row | {"run": _name_of(run), "target": run.target, "unit": run.error_unit or None}
        for run in runs
        for row in run.metrics
    ]
    result.add_table("metrics", "Every model's scores", columns, rows)


def _add_side_by_side(
    result: Result,
    name: str,
    title: str,
    heading: str,
    runs: Sequence[Run],
    rows: Mapping[str, Sequence[Any]],
) -> None:
    columns = {"name": heading} | {str(run.pk): _name_of(run) for run in runs}
    cells = [dict(zip(columns, [label, *values], strict=True)) for label, values in rows.items()]
    result.add_table(name, title, columns, cells)


def _error(run: Run, value: float | None) -> str:
    return quantity(value or 0, run.error_unit)


def _union(mappings: Iterable[Mapping[str, Any]]) -> list[str]:
    return list(dict.fromkeys(name for mapping in mappings for name in mapping))
