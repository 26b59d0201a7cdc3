"""disturbed.py POINT OPTIONS...: the real job, held at a point until a test lets it go on.

It makes the file `reached` in the working folder, and waits for that file to be removed.
"""

import os
import sys
import time
from pathlib import Path

from clustersum.cli import main
from clustersum.spark import hadoop_path
from clustersum.spark.job import checkpoints
from clustersum.spark.job import night as job
from clustersum.spark.output import exchange
from clustersum.spark.pipeline.stages import summarize_documents

point = sys.argv[1]


def hold_after(owner, name, when=lambda *arguments: True):
    real = getattr(owner, name)

    def held(*arguments):
        result = real(*arguments)
        if when(*arguments):
            setattr(owner, name, real)
            Path("reached").touch()
            while Path("reached").exists():
                time.sleep(0.05)
        return result

    setattr(owner, name, held)


def held_while_embedding(documents, model, *rest):
    """The first task to load the encoder waits there, and writes its process id to `embedding`."""
    folder, broadcast = Path.cwd(), type(model)

    class Held(broadcast):
        def open(self):
            resources = broadcast.open(self)
            embeds = sys._getframe(1).f_code.co_name == "embed_batches"
            if embeds and not (folder / "embedding").exists():
                resources.model.transformer.tokenize([])
                (folder / f"{os.getpid()}").write_text(str(os.getpid()))
                (folder / f"{os.getpid()}").rename(folder / "embedding")
                while not (folder / "killed").exists():
                    time.sleep(0.05)
            return resources

    return summarize_documents(documents, Held(**vars(model)), *rest)


if point == "shipped":
    hold_after(job, "broadcast_for_one_run")
    checkpoints.summarize_documents = held_while_embedding
elif point == "first part":
    hold_after(hadoop_path.HadoopPath, "write", lambda path, *_: path.name == "_finished")
elif point == "staged":
    hold_after(job.Record, "write")
elif point == "swapped":
    hold_after(exchange, "exchange", lambda _, other: other.name != "probe")
elif point == "between renames":
    exchange.assemble = lambda *_: False
    hold_after(hadoop_path.HadoopPath, "rename", lambda _, target: target.name == "dataset")

sys.exit(main(["summarize", *sys.argv[2:]]))
