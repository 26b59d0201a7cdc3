"""What Spark's Python workers do for stories: read documents, and compare those of one block."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from clustersum.salience.features import unit_rows
from clustersum.selection.events import ONE_STORY, Clusters, originals
from clustersum.selection.linkage import average_link
from clustersum.spark.pipeline.broadcast import BroadcastModel
from clustersum.steps.candidates import Request
from clustersum.steps.embed import unpack
from clustersum.steps.fingerprint import Fingerprint, fingerprints

# A node is a distinct text, and later a cluster. Its scope is its partition.
FINGERPRINTS = pa.schema({
    "scope": pa.int64(), "node": pa.int64(),
    "words": pa.list_(pa.int64()), "counts": pa.list_(pa.float64()),
    "shares": pa.list_(pa.float64()), "chinese": pa.float64(), "headline": pa.string(),
    "opening": pa.string(), "phrases": pa.int64(), "signature": pa.binary(),
})  # fmt: skip
NODES = pa.schema({
    "scope": pa.int64(), "node": pa.int64(), "size": pa.int64(), "chinese": pa.float64(),
    "words": pa.list_(pa.int64()), "weights": pa.list_(pa.float32()), "vector": pa.binary(),
})  # fmt: skip
MERGED = NODES.append(pa.field("into", pa.int64()))
NEAREST = pa.schema({"node": pa.int64(), "likeness": pa.float64(), "nearest": pa.int64()})
STANDING = pa.schema({"node": pa.int64(), "original": pa.bool_(), "centrality": pa.float64()})


def fingerprint_batches(
    batches: Iterator[pa.RecordBatch], model: BroadcastModel
) -> Iterator[pa.RecordBatch]:
    """scope, node, text, title -> FINGERPRINTS of the readable ones."""
    resources = model.open()
    for batch in batches:
        pairs = zip(batch["text"], batch["title"], strict=True)
        requests = (Request([text.as_py()], [title.as_py()]) for text, title in pairs)
        found = list(fingerprints(requests, resources))
        keys = batch.select(["scope", "node"]).filter([own is not None for own in found])
        cells = {n: [getattr(own, n) for own in found if own] for n in Fingerprint._fields}
        yield pa.RecordBatch.from_pydict(keys.to_pydict() | cells, FINGERPRINTS)


def nearest_in(block: pa.Table) -> pa.Table:
    """NODES -> NEAREST, of those that have a node like enough to merge with."""
    nodes, places = np.unique(block["node"].to_numpy(), return_index=True)
    likeness = _clusters(block.take(places)).likeness()
    np.fill_diagonal(likeness, -1)
    best = likeness.max(axis=1)
    found = pa.table([nodes, best, nodes[likeness.argmax(axis=1)]], NEAREST.names)
    return found.filter(best >= ONE_STORY)


def merge(block: pa.Table) -> pa.Table:
    """NODES -> MERGED. A cluster takes the name and the row of its least node."""
    block = block.sort_by("node")
    clusters, nodes = _clusters(block), block["node"].to_numpy()
    labels = average_link(clusters.likeness(), ONE_STORY, clusters.sizes)
    merged = clusters.merged(labels)
    starts, words, weights = merged.heaviest_words()
    vectors = [None] * len(nodes) if merged.vectors is None else merged.vectors.astype(np.float16)
    columns = {
        "scope": block["scope"],
        "node": nodes,
        "size": merged.sizes.astype(int),
        "chinese": merged.chinese,
        "words": pa.ListArray.from_arrays(starts, words),
        "weights": pa.ListArray.from_arrays(starts, weights),
        "vector": pa.array([v if v is None else v.tobytes() for v in vectors], pa.binary()),
        "into": nodes[labels],
    }
    return pa.table(columns)


def standing_in(block: pa.Table) -> pa.Table:
    """NODES with story, phrases and signature -> STANDING within each story."""
    block = block.sort_by([("story", "ascending"), ("node", "ascending")])
    clusters, phrases, stories = (
        _clusters(block),
        block["phrases"].to_numpy(),
        block["story"].to_numpy(),
    )
    signatures = np.frombuffer(b"".join(block["signature"].to_pylist()), np.uint32)
    signatures = signatures.reshape(len(block), -1)
    original, centrality = np.zeros(len(block), bool), np.zeros(len(block))
    edges = np.flatnonzero(stories[1:] != stories[:-1]) + 1
    for start, end in pairwise([0, *edges, len(block)]):
        own = slice(start, end)
        original[own] = originals(signatures[own], phrases[own])
        likeness = clusters.take(own).likeness()
        np.fill_diagonal(likeness, 1)
        centrality[own] = likeness[:, original[own]].mean(axis=1).round(4)
    return pa.table([block["node"], original, centrality], STANDING.names)


def vectors_of(cells: list[bytes | None]) -> np.ndarray | None:
    """Zeros for a text that the model failed on, and None if there is no vector at all."""
    vectors = unpack([cell or b"" for cell in cells]) if any(cells) else None
    return None if vectors is None else vectors.astype(float)


def _clusters(block: pa.Table) -> Clusters:
    words, weights = (block[name].combine_chunks() for name in ("words", "weights"))
    vocabulary, columns = np.unique(words.flatten().to_numpy(), return_inverse=True)
    starts = np.concatenate([[0], words.value_lengths().to_numpy().cumsum()])
    table = csr_array(
        (weights.flatten().to_numpy().copy(), columns, starts), (len(block), len(vocabulary))
    )
    sizes, vectors = block["size"].to_numpy(), vectors_of(block["vector"].to_pylist())
    if vectors is not None:  # a mean's length says how alike its members are, so it stays
        vectors = np.where(sizes[:, None] == 1, unit_rows(vectors), vectors)
    return Clusters(table, vocabulary, vectors, block["chinese"].to_numpy(), sizes)
