"""A folder laid out as docs/clusters.md expects, in which that page's commands run unchanged."""

import re
import shutil
import sys

from tests.cluster.processes import Program, plain_environment
from tests.corpora import ROOT

_ON_LOOPBACK = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
}
# The page's executors are of 8 cores and 20 GB.
_SMALL = {
    "spark.executor.cores": 1,
    "spark.executor.memory": "1g",
    "spark.executor.memoryOverhead": "1g",
    "spark.executor.instances": 1,
    "spark.dynamicAllocation.maxExecutors": 2,
    "spark.driver.memory": "1g",
}


def documented(heading, language="sh"):
    """The first such block under this heading."""
    page = (ROOT / "docs/clusters.md").read_text("utf-8")
    section = re.search(rf"^#+ {heading}\n(.*?)(?=^##|\Z)", page, re.DOTALL | re.MULTILINE)[1]
    return re.search(rf"```{language}\n(.*?)```", section, re.DOTALL)[1]


class Site:
    def __init__(self, folder, stack):
        self.folder, self._stack = folder, stack
        for name in ("conf", "jobs"):
            shutil.copytree(ROOT / name, folder / name)
        (folder / "dist").symlink_to(ROOT / "dist")
        (folder / ".venv").symlink_to(sys.prefix)
        for name in ("spark-conf", "scratch"):
            (folder / name).mkdir()
        self.environment = plain_environment() | {"SPARK_CONF_DIR": folder / "spark-conf"}
        self.set_defaults(_ON_LOOPBACK | {"spark.local.dir": folder / "scratch"})

    def set_defaults(self, properties):
        """As the cluster's administrator would."""
        self._append("spark-conf/spark-defaults.conf", properties)

    def scale_down(self, properties=None):
        self._append("conf/cpu.properties", _SMALL | (properties or {}))

    def configure(self, **settings):
        """Changes these keys of conf/nightly.toml."""
        file = self.folder / "conf/nightly.toml"
        kept = [
            line for line in file.read_text().splitlines() if line.split(" =")[0] not in settings
        ]
        file.write_text("\n".join([*kept, *(f"{k} = {v!r}" for k, v in settings.items()), ""]))

    def run(self, script, **variables):
        shell = ("bash", "-euc", script)
        return self._stack.enter_context(Program(shell, self.folder, self.environment | variables))

    def _append(self, name, properties):
        with (self.folder / name).open("a") as file:
            file.writelines(f"{key} {value}\n" for key, value in properties.items())
