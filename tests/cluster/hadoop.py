"""HDFS and YARN, from Hadoop's own minicluster, in one JVM that Py4J steers."""

import json
import re
import tempfile
from contextlib import contextmanager
from pathlib import Path

from py4j.java_gateway import GatewayParameters, JavaGateway
from py4j.protocol import Py4JJavaError

from tests.cluster.fetch import maven_jars
from tests.cluster.processes import SPARK_HOME, Program, free_ports, java_home
from tests.corpora import read_rows

_JARS = (
    "org.apache.hadoop:hadoop-client-minicluster:3.5.0",
    "junit:junit:4.13.2",
    "org.bouncycastle:bcpkix-jdk18on:1.82",
    "org.mockito:mockito-core:4.11.0",
    "org.junit.jupiter:junit-jupiter-api:5.10.2",
    "org.slf4j:slf4j-simple:1.7.36",
    "ch.qos.reload4j:reload4j:1.2.22",
)
_SETTINGS = {
    "dfs.replication": 1,
    "yarn.minicluster.fixed.ports": "true",
    "yarn.minicluster.use-rpc": "true",
    "yarn.resourcemanager.hostname": "127.0.0.1",
    "yarn.resourcemanager.bind-host": "127.0.0.1",
    "yarn.nodemanager.hostname": "127.0.0.1",
    "yarn.nodemanager.bind-host": "127.0.0.1",
    # On paper, room for a driver and one executor of conf/cpu.properties.
    "yarn.minicluster.yarn.nodemanager.resource.memory-mb": 28 << 10,
    "yarn.scheduler.maximum-allocation-mb": 28 << 10,
    "yarn.scheduler.maximum-allocation-vcores": 8,
    "yarn.scheduler.capacity.root.queues": "default",
    "yarn.scheduler.capacity.root.default.capacity": 100,
    "yarn.scheduler.capacity.maximum-am-resource-percent": 1,
    "yarn.nodemanager.disk-health-checker.enable": "false",
    "yarn.nodemanager.user-home-dir": "/dev/null/home",  # even root cannot write there
    "yarn.nodemanager.env-whitelist": "JAVA_HOME,PATH,SPARK_LOCAL_IP,CLUSTERSUM_TRIAL",
}
# What Hadoop's own script runs for `hdfs dfs`.
_HDFS = '#!/bin/sh\nshift\nexec spark-class org.apache.hadoop.fs.FsShell "$@"\n'
_PROPERTY = "<property><name>{}</name><value>{}</value></property>"
_ADDRESSES = ("", "scheduler.", "resource-tracker.", "admin.", "webapp.")


@contextmanager
def minicluster(folder):
    jars = [*maven_jars(*_JARS), *SPARK_HOME.glob("jars/py4j-*.jar")]
    java = (
        Path(java_home(), "bin/java"),
        *("-Xmx1g", "--add-opens=java.base/java.lang=ALL-UNNAMED", f"-Djava.io.tmpdir={folder}"),
        *("-cp", ":".join(map(str, jars)), "py4j.GatewayServer", "--enable-auth", 0),
    )
    with Program(java, folder) as program:
        port, token = program.wait_for(
            lambda: re.search(r"(?m)^(\d+)\n(.+)\n", program.log)
        ).groups()
        parameters = GatewayParameters(port=int(port), auth_token=token)
        gateway = JavaGateway(gateway_parameters=parameters)
        try:
            yield Hadoop(program, gateway.jvm, folder)
        except Py4JJavaError as error:  # its text is in the JVM, which is about to end
            raise AssertionError(str(error)) from None
        finally:
            gateway.close()


class Hadoop:
    def __init__(self, program, jvm, folder):
        self.program, self._jvm, self._folder = program, jvm, folder
        conf = self._class("yarn.conf.YarnConfiguration")()
        ports = zip(_ADDRESSES, free_ports(len(_ADDRESSES)), strict=True)
        addresses = {f"yarn.resourcemanager.{a}address": f"127.0.0.1:{port}" for a, port in ports}
        for key, value in (_SETTINGS | addresses).items():
            conf.set(key, str(value))
        builder = self._class("hdfs.MiniDFSCluster$Builder")
        hdfs = builder(conf, jvm.java.io.File(str(folder / "hdfs"))).build()
        hdfs.waitActive()
        self.files = hdfs.getFileSystem()
        self._yarn = self._class("yarn.server.MiniYARNCluster")("yarn", 1, 1, 1)
        self._yarn.init(conf)
        self._yarn.start()
        assert self._yarn.waitForNodeManagersToConnect(60_000)
        program.require_loopback()

        self.conf, self.programs = folder / "conf", folder / "bin"
        for made in (self.conf, self.programs):
            made.mkdir()
        (self.programs / "hdfs").write_text(_HDFS)
        (self.programs / "hdfs").chmod(0o755)
        given = addresses | {"fs.defaultFS": self.files.getUri().toString(), "dfs.replication": 1}
        entries = "".join(_PROPERTY.format(*entry) for entry in given.items())
        for name in ("core-site.xml", "yarn-site.xml"):
            (self.conf / name).write_text(f"<configuration>{entries}</configuration>")

    def spark_defaults(self):
        return {
            "spark.yarn.jars": f"local:{SPARK_HOME}/jars/*",
            "spark.yarn.appMasterEnv.HF_HUB_OFFLINE": 1,
            "spark.executorEnv.HF_HUB_OFFLINE": 1,
        }

    def _class(self, name):
        return getattr(self._jvm, f"org.apache.hadoop.{name}")

    def path(self, name):
        return self._class("fs.Path")(str(name))

    def put(self, file, name):
        self.files.copyFromLocalFile(False, True, self.path(file), self.path(name))

    def glob(self, pattern):
        found = self.files.globStatus(self.path(pattern)) or ()
        return [status.getPath().toString() for status in found]

    def read_json(self, name):
        stream = self.files.open(self.path(name))
        try:
            return json.loads(bytes(stream.readAllBytes()))
        finally:
            stream.close()

    def write(self, name, text):
        stream = self.files.create(self.path(name), True)
        stream.write(bytearray(text.encode()))
        stream.close()

    def rows(self, name):
        with tempfile.TemporaryDirectory() as scratch:
            self.files.copyToLocalFile(False, self.path(name), self.path(f"{scratch}/rows"), True)
            return read_rows(f"{scratch}/rows")

    def applications(self):
        known = self._yarn.getResourceManager().getRMContext().getRMApps()
        return {key.toString(): known[key] for key in list(known.keySet().toArray())}

    def driver_logs(self, application):
        """Of each attempt, in cluster mode."""
        first = sorted(self._folder.glob(f"**/*logDir*/{application}/container_*_000001"))
        return ["".join(file.read_text() for file in folder.glob("std*")) for folder in first]

    def clear(self):
        """Ends what a failed trial left running."""
        client = self._class("yarn.client.api.YarnClient").createYarnClient()
        client.init(self._yarn.getConfig())
        client.start()
        for application in self.applications().values():
            client.killApplication(application.getApplicationId())
        client.stop()
        self.files.delete(self.path("/data"), True)
