"""disturbed.py POINT OPTIONS...: the real job, held at a point until a test lets it go on.

It makes the file `reached` in the working folder, and waits for that file to be removed.
"""

import sys
import time
from pathlib import Path

from clustersum.cli import main
from clustersum.spark import hadoop_path
from clustersum.spark.job import night as job
from clustersum.spark.output import publishing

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


if point == "shipped":
    hold_after(job, "broadcast_for_one_run")
elif point == "first part":
    hold_after(hadoop_path.HadoopPath, "write", lambda path, *_: path.name == "_finished")
elif point == "staged":
    hold_after(job.Record, "write")
elif point == "swapped":
    hold_after(publishing, "_exchange")
elif point == "between renames":
    publishing._exchange = lambda *_: False
    hold_after(hadoop_path.HadoopPath, "write", lambda path, *_: path.name == "retired")

sys.exit(main(["summarize", *sys.argv[2:]]))
