"""The sentences that the papers' studies have in common."""

from collections.abc import Sequence

from analytics.evaluation.bootstrap import Gain
from analytics.evaluation.metrics import MEAN, score
from analytics.results.result import Result
from analytics.results.words import error_quantity, error_unit, listed, number, span
from analytics.studies.regression.choice import Choice
from analytics.studies.regression.setup import Setup
from analytics.studies.regression.trial import Evaluation


def error(result: Result, value: float) -> str:
    return error_quantity(value, result.unit)


def verdict(result: Result, held: Evaluation, model: str, where: str = "") -> str:
    """How close the model's first seed came, or that it is useless."""
    length = held.time[-1] - held.time[0] + held.log.step
    where = where or f"On the last {span(held.log.clock, length)}, which it never saw,"
    scores = score(held.measured, held.estimates[model][0])
    mean = held.scores(MEAN)
    if held.has_skill(model):
        return (
            f'{where} {model} estimated "{result.target}" to within {error(result, scores.mae)} on '
            f"average (R² {number(scores.r2, 3)}); the training mean was off by "
            f"{error(result, mean.mae)}."
        )
    return (
        f'{model} is useless for "{result.target}": it is no better than the training mean, beyond '
        f"the noise. {where} its MAE was {error(result, scores.mae)} and its RMSE "
        f"{error(result, scores.rmse)}, against {error(result, mean.mae)} and "
        f"{error(result, mean.rmse)} for the mean."
    )


def add_scores(result: Result, held: Evaluation, model: str) -> None:
    scores = score(held.measured, held.estimates[model][0])
    unit = error_unit(result.unit)
    result.add_headline("mae", scores.mae, f"MAE of {model}", unit)
    result.add_headline("rmse", scores.rmse, "RMSE", unit)
    result.add_headline("r2", scores.r2, "R²")


def change(gain: Gain) -> str:
    """As in "an MAE 12.0% lower (95% interval: 5.0% lower to 19.0% lower)"."""
    ends = (gain.high, gain.low) if gain.is_clear_loss else (gain.low, gain.high)
    value, low, high = (
        f"{abs(gain.percent(amount)):.1f}% {'lower' if amount >= 0 else 'higher'}"
        for amount in (gain.value, *ends)
    )
    return f"an MAE {value} (95% interval: {low} to {high})"


def against(held: Evaluation, model: str, other: str) -> str:
    gain = held.gain(model, other)
    if gain.is_clear or gain.is_clear_loss:
        side = "better" if gain.is_clear else "worse"
        return f"{model} is clearly {side} than {other}, with {change(gain)}."
    return f"{model} and {other} differ by no more than the noise: {model} has {change(gain)}."


def winner(held: Evaluation, models: Sequence[str]) -> str:
    """A winner must be clearly ahead of every other model."""
    best, *others = sorted(models, key=lambda name: held.scores(name).mae)
    if not any(map(held.has_skill, models)):
        return (
            f"There is no winner: {listed(models)} are all useless, no better than the training "
            "mean."
        )
    if close := [other for other in others if not held.gain(best, other).is_clear]:
        return (
            f"There is no clear winner: {best} has the lowest error, but its lead over "
            f"{listed(close)} is within the noise."
        )
    return (
        f"{best} is the winner over {listed(others)}: against {others[0]} it has "
        f"{change(held.gain(best, others[0]))}."
    )


def cautions(setup: Setup, choices: Sequence[Choice]) -> list[str]:
    sentences = []
    if leaks := list(dict.fromkeys(f'"{name}"' for choice in choices for name in choice.leaks)):
        sentences.append(
            "Inputs that derive from the gauge or the target give the answer away: "
            f"{listed(leaks)}. "
            "Accuracy that rests on them is leakage, and is lost when the gauge fails."
        )
    if setup.options.published:
        sentences.append(
            "This is the published protocol: inputs are chosen on the whole record and cleaned "
            "with later rows, and no gap guards the held-out rows, so no model is saved. Run the "
            "deployable protocol beside it: it is scored on the same rows, and holds on board."
        )
    if setup.options.seeds == 1:
        sentences.append(
            "With one seed the luck of training is not measured. An interval between two networks "
            "allows for its usual size; one against a baseline holds for this fit alone."
        )
    if setup.excerpt:
        sentences.append(
            f"The log is long, so {len(setup.log):,} of its {len(setup.data.log):,} rows were "
            f"studied, in {len(setup.excerpt)} evenly spread stretches. To study more, raise the "
            'option "Most rows" (most_rows).'
        )
    if absent := choices[0].absent:
        sentences.append(f"Of the paper's inputs, the log lacks {listed(absent, len(absent))}.")
    return sentences


def saved(name: str | None, lead: str) -> str:
    if name is None:
        return (
            f"No model is saved, as neither {lead} nor a baseline clearly beats the training mean."
        )
    instead = "" if name == lead else f", which did better than {lead}"
    return f"The saved model is {name}{instead}, refitted on all rows after this evaluation."
