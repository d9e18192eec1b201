"""`cutterhead study`: run a study on a log and write its files."""

import argparse
import sys
import tempfile
import textwrap
from pathlib import Path
from typing import Any

from analytics.errors import InputError
from analytics.results.result import Result
from analytics.results.words import quantity
from analytics.studies.files import output_files, report_html, tables_xlsx
from analytics.studies.fit import Outcome, StudyData
from analytics.studies.options import StudyOptions, describe_options, parse_options
from analytics.studies.pool import worker_pool
from analytics.studies.registry import STUDIES, all_studies, get_study
from analytics.studies.study import Study, StudyOutput
from portal.cli.log_arguments import add_log_arguments, load_log, naming
from portal.cli.predict import read_model
from portal.cli.progress_bar import progress_bar, step
from portal.cli.terminal import say, warn
from portal.cli.workers import add_workers


class _ListOptions(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, args: argparse.Namespace, *_: Any) -> None:
        if args.kind is None:
            entries = {study.kind: study.question for study in all_studies()}
        else:
            study = get_study(args.kind)
            print(f"{study.title}. {study.question}\n")
            options = describe_options(study.options, study.unused)
            entries = {f"{name}={default}": meaning for name, default, meaning in options}
        for heading, meaning in entries.items():
            print(f"{heading}\n{textwrap.indent(textwrap.fill(meaning, 90), '    ')}")
        parser.exit()


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("kind", metavar="KIND", help=f"one of: {', '.join(STUDIES)}")
    add("files", metavar="FILE", nargs="+", type=Path, help="the files that form the log")
    add("--out", metavar="DIR", type=Path, required=True, help="the folder to write to")
    add("--target", metavar="CHANNEL", help="the channel to estimate, by header or role")
    add("--ignore", metavar="CHANNEL", action="append", help="a channel never to use; repeatable")
    add("--set", metavar="OPTION=VALUE", action="append", help="a study option; repeatable")
    add("--options", nargs=0, action=_ListOptions, help="list KIND's options, or else the studies")
    add("--test-log", metavar="FILE", type=Path, action="append", help="another log to test on")
    add("--model", type=Path, help="a saved sensor to start from, or to fill outages with")
    add("--simulated", action="store_true", help="label the result as made from simulated data")
    add_workers(parser)
    add_log_arguments(parser)


def run(args: argparse.Namespace) -> None:
    study = get_study(args.kind)
    options = parse_options(study.options, _given_options(args))
    for attachment in ("test_log", "model"):
        if getattr(args, attachment) and attachment not in study.attachments:
            raise InputError(f"The {study.kind} study takes no --{attachment.replace('_', '-')}.")
    # A folder that cannot be made should be known of before the work, not after it.
    args.out.mkdir(parents=True, exist_ok=True)
    # After `kill -9`, Python's own helper process frees the pool's locks. It need not say so.
    sys.warnoptions.append("ignore:resource_tracker")
    output = _compute(study, options, args)
    with step("Writing"):
        files = _write(output, args.out)
    _tell(output.result, args.out, files)


def _given_options(args: argparse.Namespace) -> dict[str, Any]:
    given: dict[str, Any] = {}
    for setting in args.set or []:
        name, equals, value = setting.partition("=")
        if not equals:
            raise InputError(f'--set takes OPTION=VALUE, but "{setting}" has no "=".')
        given[name.strip().replace("-", "_")] = value.strip()
    if args.target is not None:
        given["target"] = args.target
    if args.ignore:
        already = parse_options(StudyOptions, {"ignore": given.get("ignore", [])}).ignore
        given["ignore"] = [*already, *args.ignore]
    return given


def _compute(study: Study[Any], options: StudyOptions, args: argparse.Namespace) -> StudyOutput:
    with tempfile.TemporaryDirectory() as scratch, worker_pool(args.workers, study.preload) as pool:
        test_folder = Path(tempfile.mkdtemp(dir=scratch))
        data = StudyData(
            model=read_model(args.model) if args.model else None,
            log=load_log(args.files, args, Path(scratch), options),
            test_log=load_log(args.test_log, args, test_folder, options) if args.test_log else None,
        )
        done: dict[str, Outcome] = {}
        with naming(*args.files):
            while pending := study.pending(data, options, done):
                with progress_bar(study.title) as progress:
                    done |= pool.run(pending, data, progress)
            with step("Summarising"):
                return study.conclude(data, options, done, simulated=args.simulated)


def _write(output: StudyOutput, folder: Path) -> list[str]:
    files = {"report.html": report_html(output.result), "tables.xlsx": tables_xlsx(output.result)}
    files |= output_files(output)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return list(files)


def _tell(result: Result, folder: Path, files: list[str]) -> None:
    say(" · ".join([result.title, *result.cautions]) + "\n")
    for finding in result.findings:
        say(textwrap.fill(finding, 100, initial_indent="- ", subsequent_indent="  "))
    print()
    for name, label in result.headline_labels.items():
        say(f"{label.text}: {quantity(result.headline[name], label.unit)}")
    print(f"\nWrote to {folder}: {', '.join(files)}")
    for name in ("model.zip", "predictions.csv"):
        if name not in files and (folder / name).exists():
            warn(f"{folder / name} is from an earlier study, not from this one.")
