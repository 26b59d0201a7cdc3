"""Faults of a summary that show without a reference."""

from clustersum.evaluation.corpus import Example
from clustersum.text.flaws import JUNK, find_flaws
from clustersum.text.furniture import CUES
from clustersum.text.lexicon import is_word
from clustersum.text.references import LINKS, links, referring_words

_POINTING = [LINKS.index(name) for name in ("pronoun", "pointer", "said_by_pronoun")]


def rows_of(example: Example, parts: list[str]) -> list[int]:
    """A part is a sentence or its beginning, with or without its speaker."""
    document = example.document
    forms = [
        (row, form)
        for row, text in enumerate(document.texts)
        for form in (text, document.read(row))
    ]
    whole = {form: row for row, form in reversed(forms)}
    begun = (
        whole.get(p, next((r for r, form in forms if form.startswith(p)), None)) for p in parts
    )
    return [row for row in begun if row is not None]


def has_unmet_reference(example: Example, rows: list[int]) -> bool:
    """Whether a pick, after a jump, points at something that only left-out sentences gave."""
    words, said = example.bag.sentences, set[str]()
    for row in rows:
        if row and row - 1 not in rows:
            text = example.document.normalized[row]
            names = {word for word in referring_words(text) if not is_word(word)} - said
            flags = links([text])[:, 0]
            if any(flags[n] for n in _POINTING) or any(names.intersection(w) for w in words[:row]):
                return True
        said.update(words[row])
    return False


def has_junk(example: Example, rows: list[int]) -> bool:
    return bool(find_flaws([example.document], example.bag.having(CUES))[rows][:, JUNK].any())
