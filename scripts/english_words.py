"""english_words.py CORPUS...: prints the lower-case words that several documents use."""

import re
import sys
import textwrap
from collections import Counter

import pyarrow.parquet as pq

# Between spaces, so neither half of a compound nor an abbreviation.
_WORD = re.compile(r"(?<= )[a-z]+(?:-[a-z]+)?(?=,? )")
_LEAST_DOCUMENTS = {1: 3000, 2: 300, 3: 15}  # by length: most short strings occur by chance

documents: Counter[str] = Counter()
for corpus in sys.argv[1:]:
    for text in pq.read_table(corpus)["text"].to_pylist():
        documents.update(set(_WORD.findall(text)))
words = {word for word, count in documents.items() if count >= _LEAST_DOCUMENTS.get(len(word), 3)}
# A compound matters only where it rivals one word, as co-operation does.
joined = {word: documents[word.replace("-", "")] for word in words if "-" in word}
words -= {word for word, rival in joined.items() if not 2 < rival < 3 * documents[word]}
print(textwrap.fill(" ".join(sorted(words)), 100, break_on_hyphens=False))
