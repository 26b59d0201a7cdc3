"""Does classic-bert pick what bert-extractive-summarizer picks from the same sentences?"""

import argparse

from benchmarks.peers.libraries import bert_extractive
from benchmarks.processes import read_texts
from clustersum import Summarizer
from clustersum.selection.clustering import cluster, project
from clustersum.text.document import read_document


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--model", default="bert-base-uncased")
    parser.add_argument("--documents", type=int, default=50)
    options = parser.parse_args()
    texts = read_texts(options.corpus)[: options.documents]
    ours = Summarizer(preset="classic-bert", model=options.model)
    every = Summarizer(preset="classic-bert", model=options.model, ratio=1)
    read = [read_document(text, verbatim=True) for text in texts]
    documents = [list(map(d.verbatim, range(len(d.texts)))) for d in read]
    documents = [
        [s for s in sentences if 40 < len(s) < 600] or sentences for sentences in documents
    ]
    theirs = bert_extractive(options.model, documents, [None] * len(texts))

    same = ties = 0
    results = zip(texts, documents, ours.batch(texts), theirs, strict=True)
    for number, (text, sentences, summary, expected) in enumerate(results):
        found = [sentences.index(sentence.text) for sentence in summary.sentences]
        if found == expected:
            same += 1
            continue
        points = project(every.sentence_vectors(text)[1:], ours.settings)
        labels = cluster(points, len(found) - 1, ours.settings).labels
        pairs = [set((labels == label).nonzero()[0] + 1) for label in set(labels)]
        differing = set(found) ^ set(expected)
        tie = differing == set().union(*(p for p in pairs if len(p) == 2 and p <= differing))
        ties += tie
        print(
            f"document {number}: {found} against {expected}:", "clusters of two" if tie else "other"
        )
    print(f"{same} of {len(texts)} the same; {ties} differ only within clusters of two")


if __name__ == "__main__":
    main()
