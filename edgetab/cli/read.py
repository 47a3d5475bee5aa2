"""Finds the tables in pictures and PDFs, and writes out their rows, columns, merged cells and text. Offline."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from tqdm import tqdm

from edgetab import __version__, formats
from edgetab.cli import FAILED, INTERRUPTED
from edgetab.cli.console import show
from edgetab.cli.inputs import Inputs, expand_wildcards, find_inputs
from edgetab.cli.interrupt import Interrupt
from edgetab.cli.jobs import run_jobs
from edgetab.cli.naming import result_stems
from edgetab.cli.options import add_model_options, numbers
from edgetab.cli.output import Output
from edgetab.cli.reader import Job, Outcome, encode, save, stack_tables
from edgetab.cli.verbose import add_verbose_option, showing_log
from edgetab.core.files import is_folder, remove_drafts
from edgetab.errors import EdgetabError
from edgetab.formats.locales import parse_locale
from edgetab.io.images import SAMPLE
from edgetab.pipeline.guides import Guides

_NAMES_SHOWN = 10

EPILOG = """examples:
  edgetab --demo                          read the built-in sample
  edgetab photo.jpg                       print its tables as Markdown
  edgetab report.pdf -o tables.xlsx       one workbook, with a sheet for each table
  edgetab scans/ -o out/ --format csv     a result for each file, in the same subfolders
  edgetab scan.png -o out/ --overlay      also draw what was found
  edgetab -v scan.png                     say why each table was kept or dropped

other commands, each with its own --help:
  edgetab info                            the back ends, the CPU and the models
  edgetab evaluate FOLDER                 score a model on your labelled tables
  edgetab build-engine                    build a TensorRT engine for this GPU

exit status: 0 if every file was read, even one with no table; 1 if any failed or was left as it is;
2 for wrong usage"""


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "edgetab", description=__doc__, epilog=EPILOG, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("inputs", nargs="*", type=Path, metavar="FILE_OR_FOLDER", help="crops, scans, photos or PDFs")
    parser.add_argument("--demo", action="store_true", help="read the built-in sample table")
    parser.add_argument("--version", action="version", version=f"edgetab {__version__}")
    output = parser.add_argument_group("output")
    output.add_argument("-o", "--out", help="a file (.xlsx, .csv, .html, .md, .json) for all the tables, or a folder")
    output.add_argument(
        "-f", "--format", choices=[*formats.FORMATS, "md"], help="default: markdown when printing, json in a folder"
    )
    output.add_argument(
        "--repeat", choices=["none", "down", "across", "both"], default="none", help="repeat merged cells' text"
    )
    output.add_argument("--locale", help="such as de or en_GB, for a workbook's 1.234 or 03/04/2026")
    output.add_argument(
        "--no-escape-formulas", action="store_true", help="in CSV, put no ' before text that a spreadsheet would run"
    )
    output.add_argument("--join", action="store_true", help="join tables that continue over pages")
    output.add_argument("--stack", action="store_true", help="make one table of all, with each row's file and page")
    output.add_argument("--overlay", action="store_true", help="also write NAME.overlay.png, with the cells drawn")
    output.add_argument("--resume", action="store_true", help="skip files whose result in the folder is up to date")
    output.add_argument(
        "--overwrite", action="store_true", help="also replace files that edgetab did not write, or that have changed"
    )
    output.add_argument("-q", "--quiet", action="store_true", help="print no progress bar and no notes")
    reading = parser.add_argument_group("reading")
    reading.add_argument("--pages", help="such as 1,3-5,9-")
    reading.add_argument("--password", help="for locked PDFs")
    reading.add_argument("--ocr", action="store_true", help="ignore a PDF's text layer")
    reading.add_argument("--crop", action="store_true", help="each picture is one table: do not search it for tables")
    reading.add_argument(
        "--region",
        type=numbers,
        metavar="X0,Y0,X1,Y1",
        help="where the table is on every page, in pixels or PDF points",
    )
    reading.add_argument("--columns", type=numbers, metavar="X,X", help="the boundaries between its columns")
    add_model_options(parser)
    add_verbose_option(parser)
    return parser


def main(argv: Sequence[str]) -> int:
    args = (command := parser()).parse_intermixed_args(argv)
    if not (given := expand_wildcards(args.inputs) + [SAMPLE] * args.demo):
        command.error("name a file or a folder, or try --demo")
    is_one_file = args.out is not None and formats.format_of(args.out) is not None and not is_folder(args.out)
    args.format = _format(command, args, is_one_file)
    inputs = find_inputs(given)
    _report(total := Outcome(errors=inputs.errors, notes=_passed_over(inputs)), args)
    if not inputs.files:
        return FAILED
    folder = Path(args.out).parent if is_one_file else Path(args.out or ".")
    output, interrupt = Output(folder, args.overwrite), Interrupt()
    if is_one_file:
        output.check(Path(args.out))
    if args.resume and is_folder(folder):
        remove_drafts(folder)
    jobs = _plan(inputs.files, given, folder, None if args.out is None or is_one_file else args.format)
    with interrupt.listening():
        try:
            _run(jobs, args, output, interrupt, total)
        except EdgetabError as error:  # the tables that were read before it are still wanted
            _report(Outcome(errors=[str(error)]), args)
            total.errors.append(str(error))
            total.was_stopped = True
        if args.stack and total.tables:
            _report(Outcome(errors=stack_tables(total)), args)
        if is_one_file:
            _report(Outcome(notes=save(total, Path(args.out), args, output)), args)
        elif args.out is None and (total.tables or not (total.errors or total.was_stopped)):
            show(encode(total.tables, args).removeprefix("\ufeff".encode()))
    if total.to_review:
        heading = f"{len(total.to_review):,} of {total.n_tables:,} table(s) should be checked:"
        _report(Outcome(notes=["\n  ".join([heading, *total.to_review])]), args)
    return INTERRUPTED if interrupt() else FAILED if total.errors else 0


def _run(jobs: list[Job], args: argparse.Namespace, output: Output, interrupt: Interrupt, total: Outcome) -> None:
    """Markdown is printed as it comes. Other tables that have no file of their own are gathered in `total`."""
    has_bar, left = len(jobs) > 1 and not (args.quiet or args.verbose), len(jobs)
    with (
        showing_log(args.verbose),
        tqdm(total=len(jobs), unit="file", disable=None if has_bar else True, leave=False) as bar,
    ):
        for outcome in run_jobs(jobs, args, output, interrupt):
            _report(outcome, args)
            total.errors += outcome.errors
            total.n_tables += outcome.n_tables
            total.to_review += outcome.to_review
            left -= not outcome.was_stopped
            if args.out is None and args.format == "markdown" and outcome.tables and not args.stack:
                heading = f"\n## {formats.markdown.escape(outcome.tables[0].source or '')}\n\n" * (len(jobs) > 1)
                with bar.external_write_mode():
                    show(heading.encode() + encode(outcome.tables, args))
            else:
                total.tables += outcome.tables
            bar.update()
    total.was_stopped = left > 0


def _report(outcome: Outcome, args: argparse.Namespace) -> None:
    for message in outcome.errors + ([] if args.quiet else outcome.notes):
        tqdm.write(f"edgetab: {message}", sys.stderr)


def _passed_over(inputs: Inputs) -> list[str]:
    names, more = ", ".join(map(str, inputs.others[:_NAMES_SHOWN])), len(inputs.others) - _NAMES_SHOWN
    rest = f" and {more:,} more" if more > 0 else ""
    return [f"passed over what is not named as a picture or a PDF: {names}{rest}"] if names else []


def _format(command: argparse.ArgumentParser, args: argparse.Namespace, is_one_file: bool) -> str:
    asked, implied = {"md": "markdown"}.get(args.format, args.format), is_one_file and formats.format_of(args.out)
    if asked and implied and asked != implied:
        command.error(f"--format {asked} does not match {args.out}")
    if asked == "xlsx" and args.out is None:
        command.error("a workbook cannot be printed; add -o tables.xlsx")
    if args.resume and (args.out is None or is_one_file):
        command.error("--resume needs -o FOLDER")
    if args.crop and (args.region or args.columns):
        command.error("--crop does not go with --region or --columns")
    try:
        parse_locale(args.locale)
        Guides.of(args.region, args.columns)
    except EdgetabError as error:
        command.error(str(error))
    is_file_name = args.out and Path(args.out).suffix[1:].isalpha() and not args.out.endswith(("/", "\\"))
    if is_file_name and not is_one_file and not is_folder(args.out):
        command.error(f"cannot write {args.out}; end it in one of {', '.join(formats.SUFFIXES)}, or in / for a folder")
    return str(asked or implied or ("markdown" if args.out is None else "json"))


def _plan(files: list[Path], given: list[Path], folder: Path, format: str | None) -> list[Job]:
    """`format` is that of each file's own result, if they are to have one."""
    suffix = next((suffix for suffix, kind in formats.SUFFIXES.items() if kind == format), None)
    return [
        Job(file, folder / stem, Path(f"{folder / stem}{suffix}") if suffix else None)
        for file, stem in zip(files, result_stems(files, given), strict=True)
    ]
