"""Runs bert-extractive-summarizer on sentences that are already split.

It needs transformers<5, so this script runs in an environment of its own, on JSON files.
"""

import json
import sys
from pathlib import Path

import torch
from summarizer import Summarizer
from transformers import AutoModel, AutoTokenizer


def main(model: str, source: str, target: str) -> None:
    torch.set_grad_enabled(False)
    encoder = AutoModel.from_pretrained(model, output_hidden_states=True)
    tokenizer = AutoTokenizer.from_pretrained(model)
    summarizer = Summarizer(custom_model=encoder, custom_tokenizer=tokenizer)
    picks = []
    for document in json.loads(Path(source).read_bytes()):
        sentences, count = document["sentences"], document["count"]
        chosen = summarizer.cluster_runner(sentences, ratio=0.2, num_sentences=count)[0]
        picks.append([sentences.index(sentence) for sentence in chosen])
    Path(target).write_text(json.dumps(picks))


if __name__ == "__main__":
    main(*sys.argv[1:])
