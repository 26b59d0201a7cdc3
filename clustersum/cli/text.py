"""clustersum text."""

import io
import json
import re
import sys
from dataclasses import asdict
from typing import Any

from clustersum.config import load_settings
from clustersum.errors import TooManyRejectedError, UsageError
from clustersum.settings import MAX_DOCUMENT_CHARACTERS, SUMMARY_GROUPS
from clustersum.summarizer import Summarizer, load_resources
from clustersum.summary import Sentence, Summary

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def run(given: dict[str, Any]) -> None:
    file, title = given.pop("file"), given.pop("title", None)
    explain, as_json = given.pop("explain", False), given.pop("json", False)
    settings = load_settings(given, ("input", *SUMMARY_GROUPS))
    text = _read(file, settings.encoding)
    summarizer = Summarizer.using(load_resources(settings))
    summary, every = summarizer.explain(text, title) if explain else (summarizer(text, title), [])
    if as_json:
        result = _as_row(summary) | (
            {"explanation": list(map(_sentence, every))} if explain else {}
        )
        print(json.dumps(result, ensure_ascii=False))
    elif every:
        print("   cluster   score  sentence")
        for sentence in every:
            mark = "*" if sentence in summary.sentences else " "
            one_line = " ".join(sentence.text.split())
            _show(f"{mark} {sentence.cluster:8} {sentence.score:7.2f}  {one_line}")
    elif summary.summary:
        _show(summary.summary)
    if not as_json:
        for words in summary.keywords or []:
            _show("keywords: " + ", ".join(words))
    if summary.status != "ok":
        raise TooManyRejectedError(f"no summary ({summary.status}): {summary.detail}")


def _read(file: str, encoding: str) -> str:
    try:
        with sys.stdin.buffer if file == "-" else open(file, "rb") as stream:
            # Enough to tell that a text is too long, whatever its size.
            return (
                io.TextIOWrapper(stream, encoding)
                .read(MAX_DOCUMENT_CHARACTERS + 2)
                .removeprefix("\ufeff")
            )
    except OSError as error:
        raise UsageError(f"cannot read {file}: {error.strerror}; give a text file, or -") from None
    except (UnicodeError, LookupError):
        raise UsageError(
            f"cannot read {file} as {encoding}; give --encoding, such as GB18030 or UTF-16"
        ) from None


def _show(text: str) -> None:
    """A document's escape codes must not steer the terminal."""
    print(_CONTROL.sub("\ufffd", text) if sys.stdout.isatty() else text)


def _as_row(summary: Summary) -> dict[str, Any]:
    row = {
        name: getattr(summary, name) for name in ("status", "detail", "summary", "sentence_count")
    }
    row["sentences"] = list(map(_sentence, summary.sentences))
    for name in ("keywords", "relevance", "summary_vector", "document_vector"):
        if (value := getattr(summary, name)) is not None:
            row[name] = value if isinstance(value, list | float) else value.tolist()
    return row


def _sentence(sentence: Sentence) -> dict[str, Any]:
    return {name: value for name, value in asdict(sentence).items() if name != "source"}
