"""One article through sentence-transformers and KMeans, as a short script would do it."""

import sys
from pathlib import Path

from benchmarks.peers import encoders

sentences = encoders.split(Path(sys.argv[1]).read_text(encoding="utf-8"))
chosen = encoders.nearest_to_centres(encoders.stock()(sentences), 3)
print(" ".join(sentences[row] for row in chosen))
