"""Step two: a compact vector for each sentence."""

from collections.abc import Sequence

import numpy as np

from clustersum.encoding.transformer import TransformerEncoder
from clustersum.errors import is_machine_fault
from clustersum.steps.resources import Resources
from clustersum.text.words import normalize, without_punctuation


def embed(sentences: Sequence[str], resources: Resources) -> list[bytes | None]:
    """float16 bytes, or None for a sentence that the model fails on. Repeats are embedded once."""
    if not sentences:
        return []
    texts = list(map(normalize, sentences))
    if resources.settings.strip_punctuation:
        texts = list(map(without_punctuation, texts))
    distinct = list(dict.fromkeys(texts))
    vectors = dict(zip(distinct, _encode(distinct, resources.model.transformer), strict=True))
    return [vectors[text] for text in texts]


def unpack(packed: Sequence[bytes | None]) -> np.ndarray | None:
    present = [vector for vector in packed if vector is not None]
    if len(present) < len(packed):
        return None
    return np.frombuffer(b"".join(present), np.float16).reshape(len(packed), -1)


def _encode(texts: list[str], encoder: TransformerEncoder) -> list[bytes | None]:
    try:
        vectors = encoder.encode(texts).astype(np.float16)
    except Exception as error:
        if len(texts) == 1:
            if is_machine_fault(error):
                raise
            encoder.encode(["A test."])  # if this fails too, the machine is at fault: let it raise
            return [None]
        middle = len(texts) // 2
        return _encode(texts[:middle], encoder) + _encode(texts[middle:], encoder)
    return [vector.tobytes() if np.isfinite(vector).all() else None for vector in vectors]
