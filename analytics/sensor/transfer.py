"""Starts from another sensor, which has seen more ground than a short log shows.

On the same vessel it may serve as it is. On another, the laws are fitted anew; their readings are
then in the same terms on both, so what the other sensor learnt of weighing them carries over.
"""

import numpy as np

from analytics.arrays import Floats
from analytics.errors import InputError
from analytics.evaluation.metrics import MEAN
from analytics.logs.cleaning.recipe import ChannelRule
from analytics.logs.log import Channel
from analytics.sensor.committee import Inherited
from analytics.sensor.features import LAW_EDGES, Features
from analytics.sensor.panel import Panel
from analytics.sensor.saved import Sensor

AS_IT_WAS = "Starting sensor"
# Stands for an input that the new sensor does not have.
_NO_INPUT = ChannelRule(
    channel=Channel(name=""), low=None, high=None, sentinels=(), jump=None, smoothing=1
)


def check_start(start: Sensor, target: Channel) -> None:
    if _identity(start.target) != _identity(target) and start.target.name != target.name:
        raise InputError(
            f'The starting sensor estimates "{start.target.name}", not "{target.name}". '
            "Choose that target, or start from another sensor."
        )


def as_it_was(start: Sensor, features: Features, target: Channel) -> dict[str, Inherited]:
    """Its weightiest panel, reading only the new sensor's inputs and answering in its unit."""
    shares, committee = start.about.blend.weights, start.committee
    own = {name: share for name, share in shares.items() if name not in committee.inherited}
    voices = [(shares[name], each) for name, each in committee.inherited.items()]
    if own:
        weights = {name: share / sum(own.values()) for name, share in own.items()}
        voices.append((sum(own.values()), Inherited(committee.own, weights)))
    voice = max(voices, key=lambda each: each[0])[1]
    spec = voice.panel.spec
    places = _places(spec.features, features)
    if set(places) == {None} or list(voice.weights) == [MEAN]:
        return {}

    rules = tuple(_NO_INPUT if i is None else features.cleaning.channels[i] for i in places)
    cleaning = features.cleaning.model_copy(update={"channels": rules})
    factor = start.target.scale / target.scale
    shift = (start.target.offset - target.offset) / target.scale
    converted = {
        "features": spec.features.model_copy(update={"cleaning": cleaning}),
        "level": spec.level * factor + shift,
        "mean": spec.mean * factor + shift,
        "spread": spec.spread * factor,
    }
    panel = Panel(spec.model_copy(update=converted), voice.panel.arrays)
    return {AS_IT_WAS: Inherited(panel, voice.weights)}


def borrowed_slopes(start: Sensor, features: Features) -> Floats | None:
    """The weight that the other sensor's laws alone gave to each of these features, per unit.

    Laws that only one of the two has are left out. The rest are scaled up to the same total.
    """
    panel = start.committee.own
    if not panel.spec.features.laws:
        return None
    per_unit = panel.arrays["line:laws"][:-1] / panel.arrays["scale"]
    theirs = _by_law(panel.spec.features, per_unit)
    slopes = np.zeros(len(features.columns))
    for name, columns in _by_law(features, slopes).items():
        columns[:] = theirs.get(name, 0)
    is_window = np.array([column.kind == "law" for column in features.columns])
    kept = slopes[is_window].sum()
    whole = sum(columns[:-1].sum() for columns in theirs.values())
    return slopes * whole / kept if kept > whole / 3 > 0 else None


def _by_law(features: Features, values: Floats) -> dict[str, Floats]:
    """Views of the `values` of each law's windows and its zero."""
    laws, each = enumerate(features.laws), len(LAW_EDGES)
    return {law.name: values[n * each : (n + 1) * each] for n, law in laws if not law.spare}


def _places(theirs: Features, ours: Features) -> list[int | None]:
    """Where each of their inputs stands among ours."""
    place = {_identity(rule.channel): index for index, rule in enumerate(ours.cleaning.channels)}
    return [place.get(_identity(rule.channel)) for rule in theirs.cleaning.channels]


def _identity(channel: Channel) -> tuple[str, str]:
    return ("role", channel.role) if channel.role else ("name", channel.name)
