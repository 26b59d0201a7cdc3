"""SeaweedFS as an S3 server, behind a relay that counts Spark's requests."""

import http.client
import json
import os
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qs, unquote, urlsplit

import pyarrow.parquet as pq
from pyarrow import fs

from tests.cluster.fetch import conda_program, maven_jars
from tests.cluster.processes import Program, free_ports

_KEY, _SECRET, _REGION = "trial", "trial-secret", "us-east-1"
_SDK = ("s3", "s3-transfer-manager", "sts", "apache-client", "netty-nio-client")
_ALONE = (  # they would bring the SDK's whole bundle
    "org.apache.hadoop:hadoop-aws:3.5.0",
    "software.amazon.s3.analyticsaccelerator:analyticsaccelerator-s3:1.3.1",
)


class Request(NamedTuple):
    kind: str  # a method, LIST or COPY
    key: str
    sent: int = 0  # bytes of the body
    received: int = 0


@contextmanager
def s3_server(folder):
    user = {"name": "trial", "credentials": [{"accessKey": _KEY, "secretKey": _SECRET}]}
    (folder / "users.json").write_text(json.dumps({"identities": [user | {"actions": ["Admin"]}]}))
    services = ("s3", "master", "volume", "filer")
    names = [f"-{service}.port{kind}" for service in services for kind in ("", ".grpc")]
    ports = free_ports(len(names))
    weed = (
        *(conda_program("seaweedfs=4.18", "weed"), "server", "-dir=.", "-master.telemetry=false"),
        *("-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.volumeSizeLimitMB=64", "-volume.max=30"),
        *("-s3", "-s3.config=users.json", "-s3.port.iceberg=0", "-master.raftHashicorp"),
        *(f"{name}={port}" for name, port in zip(names, ports, strict=True)),
    )
    with Program(weed, folder) as program, _Relay(ports[0]) as relay:
        store = Store(ports[0], relay)
        program.wait_for(store.is_ready)
        program.require_loopback()
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        try:
            yield store
        finally:
            relay.shutdown()


class Store:
    def __init__(self, port, relay):
        os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
        self.relay = relay
        self.files = fs.S3FileSystem(
            access_key=_KEY,
            secret_key=_SECRET,
            region=_REGION,
            endpoint_override=f"http://127.0.0.1:{port}",
            allow_bucket_creation=True,
        )

    def is_ready(self):
        with suppress(OSError):
            self.files.create_dir("lake")
            self.write("lake/ready", b"yes")
            return True

    def spark_defaults(self):
        jars = maven_jars(*(f"software.amazon.awssdk:{name}:2.35.4" for name in _SDK), alone=_ALONE)
        s3a = {
            "endpoint": f"http://127.0.0.1:{self.relay.server_port}",
            "endpoint.region": _REGION,
            "path.style.access": "true",
            "aws.credentials.provider": "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
            "access.key": _KEY,
            "secret.key": _SECRET,
        }
        # Spark has its own Netty, logging and Apache client.
        own = [j for j in jars if not j.name.startswith(("slf4j", "commons-", "netty-"))]
        own += [j for j in jars if j.name.startswith("netty-nio-client")]
        return {f"spark.hadoop.fs.s3a.{key}": value for key, value in s3a.items()} | {
            "spark.driver.extraClassPath": ":".join(map(str, own))
        }

    def keys(self, folder):
        listed = self.files.get_file_info(fs.FileSelector(folder, True, recursive=True))
        return sorted(info.path[len(folder) + 1 :] for info in listed if info.is_file)

    def read(self, key):
        with self.files.open_input_stream(key) as stream:
            return stream.read()

    def write(self, key, content):
        with self.files.open_output_stream(key) as stream:
            stream.write(content)

    def rows(self, folder):
        """As a reader finds them that does not wait for _SUCCESS."""
        parts = (f"{folder}/{key}" for key in self.keys(folder) if key.endswith(".parquet"))
        tables = (pq.ParquetFile(self.files.open_input_file(part)).read() for part in parts)
        return [row for table in tables for row in table.to_pylist()]


class _Relay(ThreadingHTTPServer):
    """`after` is called with each request that the store has served, before Spark hears of it."""

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.port, self.requests, self.after = port, [], lambda request: None

    def handle_error(self, request, client_address):
        pass  # a killed job hangs up


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def relay(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        store = http.client.HTTPConnection("127.0.0.1", self.server.port)
        store.request(self.command, self.path, body, dict(self.headers))
        response = store.getresponse()
        content = response.read()
        store.close()
        request = Request(*self._named(), len(body), len(content))
        self.server.requests.append(request)
        self.server.after(request)
        self.send_response_only(response.status)
        for name, value in response.getheaders():
            if name.lower() != "transfer-encoding":
                self.send_header(name, value)
        if response.getheader("Content-Length") is None:
            self.send_header("Content-Length", len(content))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = relay

    def _named(self):
        address = urlsplit(self.path)
        if "list-type" in (query := parse_qs(address.query)):
            return "LIST", f"{address.path.strip('/')}/{query.get('prefix', [''])[0]}"
        kind = "COPY" if "x-amz-copy-source" in self.headers else self.command
        return kind, unquote(address.path[1:])
