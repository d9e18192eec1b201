"""A study with no cost, whose errors are known in advance and whose options are of every kind."""

from typing import Annotated, Literal

from pydantic import Field

from analytics.errors import InputError
from analytics.results.result import Result
from analytics.studies.fit import Fit, Outcome
from analytics.studies.options import CommaSeparated, StudyOptions
from analytics.studies.study import Study, StudyOutput

COMPUTED = []


class ToyOptions(StudyOptions):
    widths: Annotated[list[int], CommaSeparated] = Field([2, 4], title="Widths")
    careful: bool = Field(True, title="Careful")
    layers: Literal[1, 2] = Field(2, title="Layers")


class ToyFit(Fit):
    width: int

    def run(self, data, progress):
        if self.width < 0:
            raise InputError("No width is negative.")
        progress(0.5, "Learning", {"training": 1.0})
        COMPUTED.append(self.width)
        return Outcome({"error": 8 / self.width})


class Toy(Study[ToyOptions]):
    kind = "toy"
    title = "Toy"
    question = "Does the portal carry any study?"
    options = ToyOptions
    attachments = ("test_log", "model")

    def plan(self, data, options, done):
        first = {f"Width {width}": ToyFit(width=width) for width in options.widths}
        return first | ({"Refit": ToyFit(width=100)} if first.keys() <= done.keys() else {})

    def summarise(self, data, options, done):
        target = data.log.channel(options.target or self.default_target)
        result = Result(title="Toy", target=target.name, unit=target.unit)
        result.findings = [f"It saw {', '.join(data.hashes)}."]
        result.inputs = options.inputs or data.log.names[:2]
        result.excluded = {data.log.names[2]: "It is idle."}
        leak = 0.25 if options.protocol == "published" else 1
        errors = {f"=W{w}": done[f"Width {w}"].values["error"] * leak for w in options.widths}
        rows = [{"model": name, "mae": e, "rmse": 2 * e, "r2": 0.5} for name, e in errors.items()]
        result.add_table("metrics", "Scores", {"model": "Model", "mae": "MAE"}, rows)
        result.add_headline("pipe", options.pipe_diameter, "Pipe", "m")
        result.add_headline("mae", rows[-1]["mae"])
        return StudyOutput(result, model=data.model)


STUDY = Toy()
