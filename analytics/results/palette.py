"""Colours that colour-blind readers can tell apart (Okabe and Ito), on light and dark pages."""

from collections.abc import Iterable

GREY = "#8a929b"
BLUE = "#2285c7"
ORANGE = "#e69f00"
GREEN = "#009e73"
VERMILION = "#d55e00"
PURPLE = "#cc79a7"
SKY = "#56b4e9"
OLIVE = "#a39a2b"
INDIGO = "#7a68c9"

SERIES = (BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY, OLIVE, INDIGO)
# From low to high, with neither end lost on a light or a dark page.
RISING = [[0, INDIGO], [0.5, GREEN], [1, ORANGE]]

# A model keeps its colour from chart to chart.
FIXED = {
    "Measured": GREY,
    "Gauge": GREY,
    "Unlogged": GREY,
    "Corrected": ORANGE,
    "Sensor estimate": BLUE,
    "Training mean": OLIVE,
    "Last value": OLIVE,
    "Ridge": ORANGE,
    "Trees": GREEN,
    "Sensor": BLUE,
    "PCA-LSTM": BLUE,
    "Proposed PCA-LSTM": BLUE,
    "Traditional PCA-LSTM": PURPLE,
    "LSTM": VERMILION,
    "PA-LSTM": BLUE,
    "MLP": PURPLE,
    "PA-MLP": INDIGO,
    "DBN": OLIVE,
    "PA-DBN": SKY,
    "Loss_u": VERMILION,
    "Loss_r": PURPLE,
    "PALF": BLUE,
    "AR": ORANGE,
    "AR(40)": ORANGE,
    "Tuned AR": GREEN,
    "Blend": PURPLE,
    "ESN": VERMILION,
    "corr-ESN": BLUE,
    "BP": PURPLE,
    "ELM": GREEN,
}


def colours(names: Iterable[str]) -> dict[str, str]:
    """A colour for each series of one chart: its fixed one, or else one that is still free."""
    distinct = list(dict.fromkeys(names))
    chosen = {name: FIXED[name] for name in distinct if name in FIXED}
    free = [colour for colour in SERIES if colour not in chosen.values()] or list(SERIES)
    others = [name for name in distinct if name not in chosen]
    return chosen | {name: free[index % len(free)] for index, name in enumerate(others)}


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour.removeprefix("#"))
    return f"rgba({red},{green},{blue},{opacity})"
