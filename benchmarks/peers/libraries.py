"""Other summarizers, given clustersum's sentences so that only the choice differs."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from clustersum.text.bag import stems
from clustersum.text.words import normalize

_ENVIRONMENT = Path("build/bert-peer")


def bert_extractive(
    model: str, documents: list[list[str]], counts: list[int | None]
) -> list[list[int]]:
    """The indices that bert-extractive-summarizer picks; a count of None takes its ratio."""
    python = _ENVIRONMENT / "bin/python"
    if not (_ENVIRONMENT / "ready").exists():
        packages = ("torch==2.13.0", "transformers<5", "bert-extractive-summarizer==0.10.1")
        subprocess.run([sys.executable, "-m", "venv", _ENVIRONMENT], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True)
        (_ENVIRONMENT / "ready").touch()
    with tempfile.TemporaryDirectory() as scratch:
        source, target = Path(scratch, "in.json"), Path(scratch, "out.json")
        rows = [
            {"sentences": s, "count": count} for s, count in zip(documents, counts, strict=True)
        ]
        source.write_text(json.dumps(rows))
        script = Path(__file__).with_name("bert_script.py")
        subprocess.run([python, "-W", "ignore", script, model, source, target], check=True)
        return json.loads(target.read_bytes())


class _Words:
    @staticmethod
    def to_words(sentence: str) -> list[str]:
        return stems(normalize(sentence))


def lexrank(sentences: list[str]) -> list[int]:
    """Every index, in the order of sumy's LexRank with its stop words."""
    from sumy.models.dom import ObjectDocumentModel, Paragraph, Sentence
    from sumy.summarizers.lex_rank import LexRankSummarizer
    from sumy.utils import get_stop_words

    summarizer = LexRankSummarizer()
    summarizer.stop_words = get_stop_words("english") | get_stop_words("chinese")
    order: list[int] = []

    def note_order(ranked: list) -> list:  # sumy returns its picks in document order
        order.extend(info.order for info in ranked)
        return ranked

    summarizer(
        ObjectDocumentModel([Paragraph([Sentence(s, _Words) for s in sentences])]), note_order
    )
    return order
