"""Step two: a compact vector for each sentence."""

from collections.abc import Sequence

import numpy as np

from clustersum.encoding.transformer import TransformerEncoder
from clustersum.errors import is_machine_fault
from clustersum.steps.resources import Resources
from clustersum.text.words import normalize, without_punctuation


def embed(sentences: Sequence[str], resources: Resources) -> list[bytes | None]:
    """float16 bytes; none for an empty text, and None for one that the model fails on."""
    texts = {sentence: normalize(sentence) for sentence in sentences if sentence}
    if resources.settings.strip_punctuation:
        texts = {sentence: without_punctuation(text) for sentence, text in texts.items()}
    distinct = list(dict.fromkeys(texts.values()))
    found = _encode(distinct, resources.model.transformer) if distinct else []
    vectors = dict(zip(distinct, found, strict=True))
    return [vectors[texts[sentence]] if sentence else b"" for sentence in sentences]


def unpack(packed: Sequence[bytes | None]) -> np.ndarray | None:
    """With zeros for an empty one."""
    if None in packed:
        return None
    blank = bytes(max(len(vector or b"") for vector in packed))
    whole = b"".join(vector or blank for vector in packed)
    return np.frombuffer(whole, np.float16).reshape(len(packed), -1)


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
