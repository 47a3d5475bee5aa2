"""Finds the tables in pictures and PDFs, and writes out their rows, columns, merged cells and text. Offline."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from tqdm import tqdm

from edgetab import __version__, formats
from edgetab.cli.jobs import Job, run_jobs
from edgetab.cli.naming import find_inputs, result_stems
from edgetab.cli.options import add_model_options
from edgetab.cli.verbose import add_verbose_option, showing_log
from edgetab.core.files import remove_drafts
from edgetab.errors import EdgetabError
from edgetab.io.images import SAMPLE
from edgetab.table import Table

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

exit status: 0 if every file was read, even one with no table; 1 if any failed; 2 for wrong usage"""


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
        "-f", "--format", choices=[*formats.ENCODERS, "md"], help="default: markdown when printing, json in a folder"
    )
    output.add_argument(
        "--repeat", choices=["none", "down", "across", "both"], default="none", help="repeat merged cells' text"
    )
    output.add_argument("--join", action="store_true", help="join tables that continue over pages")
    output.add_argument("--overlay", action="store_true", help="also write NAME.overlay.png, with the cells drawn")
    output.add_argument("--resume", action="store_true", help="skip files whose result in the folder is up to date")
    output.add_argument("-q", "--quiet", action="store_true", help="print no progress bar and no notes")
    reading = parser.add_argument_group("reading")
    reading.add_argument("--pages", help="such as 1,3-5,9-")
    reading.add_argument("--password", help="for locked PDFs")
    reading.add_argument("--ocr", action="store_true", help="ignore a PDF's text layer")
    reading.add_argument("--crop", action="store_true", help="each picture is one table: do not search it for tables")
    add_model_options(parser)
    add_verbose_option(parser)
    return parser


def main(argv: Sequence[str]) -> int:
    args = (command := parser()).parse_intermixed_args(argv)
    if not (given := args.inputs + [SAMPLE] * args.demo):
        command.error("name a file or a folder, or try --demo")
    is_one_file = args.out is not None and formats.format_of(args.out) is not None and not Path(args.out).is_dir()
    name = _format(command, args, is_one_file)
    jobs, failed = _plan(given, args, name, is_one_file)
    gathered: list[Table] = []
    has_bar = len(jobs) > 1 and not (args.quiet or args.verbose)
    with (
        showing_log(args.verbose),
        tqdm(total=len(jobs), unit="file", disable=None if has_bar else True, leave=False) as bar,
    ):
        for job, outcome in zip(jobs, run_jobs(jobs, args), strict=True):
            failed += outcome.error is not None
            if outcome.error or not (outcome.count or args.quiet):
                bar.write(f"edgetab: {outcome.error or f'found no table in {job.source}'}", sys.stderr)
            if args.out is None and name == "markdown" and outcome.tables:
                heading = f"\n## {formats.markdown.escape(outcome.tables[0].source or '')}\n\n" * (len(jobs) > 1)
                with bar.external_write_mode():
                    _print(heading.encode() + formats.ENCODERS[name](outcome.tables, args.repeat))
            else:
                gathered += outcome.tables
            bar.update()
    if gathered or not failed:  # a run in which everything failed leaves an older result alone
        if is_one_file:
            formats.save(gathered, args.out, repeat=args.repeat)
        elif args.out is None:
            _print(formats.ENCODERS[name](gathered, args.repeat).removeprefix("\ufeff".encode()))
    return int(failed > 0)


def _format(command: argparse.ArgumentParser, args: argparse.Namespace, is_one_file: bool) -> str:
    asked, implied = {"md": "markdown"}.get(args.format, args.format), is_one_file and formats.format_of(args.out)
    if asked and implied and asked != implied:
        command.error(f"--format {asked} does not match {args.out}")
    if asked == "xlsx" and args.out is None:
        command.error("a workbook cannot be printed; add -o tables.xlsx")
    if args.resume and (args.out is None or is_one_file):
        command.error("--resume needs -o FOLDER")
    is_file_name = args.out and Path(args.out).suffix[1:].isalpha() and not args.out.endswith(("/", "\\"))
    if is_file_name and not is_one_file and not Path(args.out).is_dir():
        command.error(f"cannot write {args.out}; end it in one of {', '.join(formats.SUFFIXES)}, or in / for a folder")
    return str(asked or implied or ("markdown" if args.out is None else "json"))


def _plan(given: list[Path], args: argparse.Namespace, name: str, is_one_file: bool) -> tuple[list[Job], int]:
    """The jobs, and how many of the given folders held nothing to read."""
    found = {path: find_inputs(path) for path in given}
    if not (files := list({file.absolute(): file for files in found.values() for file in files}.values())):
        raise EdgetabError(f"There are no pictures or PDFs in {', '.join(map(str, given))}.")
    for path in (empty := [path for path in found if not found[path]]):
        print(f"edgetab: There are no pictures or PDFs in {path}.", file=sys.stderr)
    folder = Path(args.out or ".").parent if is_one_file else Path(args.out or ".")
    suffix = next(suffix for suffix, kind in formats.SUFFIXES.items() if kind == name)
    jobs = [
        Job(file, folder / stem, None if is_one_file or args.out is None else Path(f"{folder / stem}{suffix}"))
        for file, stem in zip(files, result_stems(files, given), strict=True)
    ]
    if args.resume:
        remove_drafts(folder)
        jobs = [job for job in jobs if not _is_done(job)]
    return jobs, len(empty)


def _is_done(job: Job) -> bool:
    if job.result is None or not (job.result.exists() and job.source.exists()):
        return False
    return job.result.stat().st_mtime >= job.source.stat().st_mtime


def _print(data: bytes) -> None:
    """As UTF-8, whatever the console's code page could not hold."""
    if sys.stdout is not None:
        sys.stdout.flush()
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
