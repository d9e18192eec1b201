"""The files that a finished study leaves."""

from analytics.results.render import result_html, standalone_html
from analytics.results.result import Result
from analytics.results.tables import frame_csv, table_of, workbook
from analytics.studies.study import StudyOutput


def output_files(output: StudyOutput) -> dict[str, bytes]:
    """The data of a study. `report_html` and `tables_xlsx` can be made from these at any time."""
    files = {"result.json": output.result.model_dump_json().encode()}
    if output.predictions is not None:
        files["predictions.csv"] = frame_csv(output.predictions)
    if output.model is not None:
        files["model.zip"] = output.model
    return files | {f"{name}.csv": frame_csv(frame) for name, frame in output.exports.items()}


def report_html(result: Result) -> bytes:
    return standalone_html(result.title, result_html(result)).encode()


def tables_xlsx(result: Result) -> bytes:
    return workbook(table_of(result, name) for name in result.table_layouts)
