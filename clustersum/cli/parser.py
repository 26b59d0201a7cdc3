"""The command line, with a flag for each setting."""

import argparse
import re
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any, NoReturn

from clustersum import __version__
from clustersum.config import CHOOSERS
from clustersum.errors import UsageError
from clustersum.settings import JOB_GROUPS, OPTIONS, SUMMARY_GROUPS, names_in

_SCORING = [
    *names_in(("input",)), "text_column", "title_column", "query_column",
    *names_in(("evaluation", "length", "text", "model", "selection", "spark")),
]  # fmt: skip


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, argument_default=argparse.SUPPRESS, **options)
        self._negative_number_matcher = re.compile(r"-\d")  # so that --layers -1,-2 is a value

    def error(self, message: str) -> NoReturn:
        flags = [flag(name) for name in (*OPTIONS, *CHOOSERS)]
        unknown = re.match(r"unrecognized arguments: (--[\w-]+)", message)
        close = (
            get_close_matches(unknown[1], flags, n=1) if unknown and unknown[1] not in flags else []
        )
        fix = f"did you mean {close[0]}?" if close else "see --help"
        if re.match(r"unrecognized arguments: (?!--)", message):
            fix = "write a list as a,b and put a glob in quotes"
        raise UsageError(f"{message[:200]}; {fix}")


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="clustersum", description="Extractive summaries of Chinese and English text."
    )
    parser.add_argument("--version", action="version", version=f"clustersum {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, usage: str, help: str) -> argparse.ArgumentParser:
        whole = f"clustersum {name} {usage} [options]"
        return commands.add_parser(name, usage=whole, help=help, description=help)

    job = command("summarize", "--input PATH --output PATH", "Summarize a corpus with Spark.")
    _add_settings(job, names_in(JOB_GROUPS))

    stories = command(
        "stories", "--input PATH --output PATH", "Group a corpus by event, and summarize each."
    )
    unused = ("group_by", "keep", "max_removed", "keywords")
    _add_settings(stories, (name for name in names_in(JOB_GROUPS) if name not in unused))

    delete = command(
        "delete", "OUTPUT --ids A,B", "Remove rows, and every stored copy of their text."
    )
    delete.add_argument("output", nargs="?", metavar="OUTPUT", help="Folder that a job wrote.")
    delete.add_argument("--ids", action="append", metavar="A,B", help="Ids of the rows.")
    delete.add_argument("--ids-file", metavar="FILE", help="UTF-8 file with one id on each line.")
    _add_settings(delete, ["output_table", "work_folder", *names_in(("spark",))], choosers=False)

    text = command("text", "FILE|-", "Summarize one document, without Spark.")
    text.add_argument("file", help="Text file, or - for standard input.")
    text.add_argument("--title", help="The document's title.")
    text.add_argument(
        "--explain", action="store_true", help="Show each sentence's cluster and score."
    )
    text.add_argument("--json", action="store_true", help="Print the whole result as JSON.")
    _add_settings(text, ["encoding", *names_in(SUMMARY_GROUPS)])

    evaluate = command("evaluate", "--input PATH", "Score summaries beside the first sentences.")
    evaluate.add_argument("--json", action="store_true", help="Print JSON instead of a table.")
    _add_settings(evaluate, _SCORING)

    tune = command("tune", "--input PATH --output FILE", "Fit a salience profile to your corpus.")
    tune.add_argument(
        "--output", dest="profile_file", metavar="FILE", required=True, help="Profile to write."
    )
    tune.add_argument(
        "--from-scratch", action="store_true", help="Start from nothing, not from the default."
    )
    _add_settings(tune, _SCORING)

    report = command(
        "report", "OUTPUT --html FILE", "Write an HTML page about a run, or a briefing of stories."
    )
    report.add_argument("output", nargs="?", metavar="OUTPUT", help="Folder that a job wrote.")
    report.add_argument("--html", metavar="FILE", required=True, help="Page to write.")
    report.add_argument(
        "--sample", type=int, metavar="N", help="Documents or stories to show. Default: 100."
    )
    _add_settings(report, ["output_table", *names_in(("input", "spark"))], choosers=False)
    return parser


def _add_settings(
    parser: argparse.ArgumentParser, names: Iterable[str], choosers: bool = True
) -> None:
    if choosers:
        parser.add_argument("--preset", metavar="NAME", help=CHOOSERS["preset"])
        parser.add_argument("--config", metavar="FILE", help=CHOOSERS["config"])
    groups: dict[str, Any] = {}
    for name in names:
        option = OPTIONS[name]
        if option.group not in groups:
            groups[option.group] = parser.add_argument_group(option.group)
        help = option.help + (f" Default: {option.shown_default}." if option.shown_default else "")
        if option.kind is bool:
            details: dict[str, Any] = {"action": argparse.BooleanOptionalAction}
        else:
            details = {
                "action": "append" if option.many else "store",
                "metavar": option.placeholder,
            }
        groups[option.group].add_argument(flag(name), help=help, **details)
