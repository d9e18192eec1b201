"""Real servers, each on a free loopback port and in a folder of its own."""

import json
import os
import random
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import closing, suppress
from pathlib import Path

import boto3
import psutil
import psycopg2
from botocore.exceptions import BotoCoreError, ClientError

from tests.portal.live import PATIENCE, program, wait_until

# Below those of outgoing connections, one of which could take a port while its server restarts.
PORTS = range(15_000, 32_000)
_given = set()


def free_port():
    while True:
        port = random.SystemRandom().choice(PORTS)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            if port not in _given:
                _given.add(port)
                return port


def listens(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True


class Process:
    """A command that can be stopped and started again. Its output gathers in `output`."""

    def __init__(self, command, output, ready=lambda: True, **popen):
        self.command, self.output, self.ready, self.popen = command, output, ready, popen
        self.process = None

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.stop()
            raise

    def __exit__(self, *_):
        self.stop()

    def start(self):
        return self.launch().wait()

    def launch(self):
        with self.output.open("a") as output:
            self.launched_at = output.tell()
            command = [str(part) for part in self.command]
            self.process = psutil.Popen(command, stdout=output, stderr=output, **self.popen)
        return self

    def wait(self):
        wait_until(lambda: not self.running or self.ready(), self.output.stem)
        assert self.running, self.log
        return self

    def stop(self, how=signal.SIGTERM):
        if self.running:
            self.process.send_signal(how)
            self.process.wait(PATIENCE)

    def has_said(self, words):
        """Since it was last started."""
        return words.encode() in self.output.read_bytes()[self.launched_at :]

    @property
    def running(self):
        return self.process is not None and self.process.poll() is None

    @property
    def log(self):
        return self.output.read_text(errors="replace")


class Postgres(Process):
    def __init__(self, *options, port=None, user="cutterhead", password=None):
        # Debian keeps the server's programs off the PATH.
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        programs = (debian[-1] if debian else Path(program("initdb")).resolve()).parent
        self.port, self.user = port or free_port(), user
        self.password = password or secrets.token_hex()
        self.folder = Path(tempfile.mkdtemp(prefix="cutterhead-postgres-"))
        (self.folder / "password").write_text(self.password)
        account = {"cwd": self.folder}
        if os.geteuid() == 0:  # which PostgreSQL refuses to be
            account["user"] = "nobody"
            for path in (self.folder, self.folder / "password"):
                shutil.chown(path, "nobody")
        initdb = "-D data --pwfile password --auth scram-sha-256 -E UTF8 --no-locale --no-sync"
        command = [programs / "initdb", "-U", user, *initdb.split()]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, **account)
        serve = [programs / "postgres", "-D", "data", "-h", "127.0.0.1", "-k", "", "-F", *options]
        log = self.folder / "postgres.log"
        super().__init__([*serve, "-p", self.port], log, self._answers, **account)

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def stop(self, how=signal.SIGQUIT):
        """At once and with no checkpoint, so that the next start recovers as from a crash."""
        super().stop(how)

    def url(self, database="postgres"):
        return f"postgresql://{self.user}:{self.password}@127.0.0.1:{self.port}/{database}"

    def _answers(self):
        with suppress(psycopg2.OperationalError), closing(psycopg2.connect(self.url())):
            return True


class S3(Process):
    """SeaweedFS, with one empty bucket. `settings` are the variables that lead a portal to it."""

    BUCKET = "cutterhead"

    def __init__(self, folder):
        folder.mkdir()
        key, secret = secrets.token_hex(8), secrets.token_hex()
        identity = {"name": "portal", "actions": ["Admin", "Read", "Write", "List"]}
        identity["credentials"] = [{"accessKey": key, "secretKey": secret}]
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        parts = ("master", "volume", "filer", "s3")
        ports = {f"{part}.port{kind}": free_port() for part in parts for kind in ("", ".grpc")}
        options = (
            "-s3 -s3.config=s3.json -s3.port.iceberg=0 -s3.localSocket=s3.sock -dir=. "
            "-filer.localSocket=filer.sock -ip=127.0.0.1 -ip.bind=127.0.0.1 "
            "-master.telemetry=false -master.volumeSizeLimitMB=64 -volume.max=32 "
            "-volume.minFreeSpace=10MiB -volume.preStopSeconds=0"
        )
        command = [program("weed"), "server", *options.split()]
        command += [f"-{name}={port}" for name, port in ports.items()]
        super().__init__(command, folder / "s3.log", self._takes_a_file, cwd=folder)
        self.port = ports["s3.port"]
        url = f"http://127.0.0.1:{self.port}"
        self.client = boto3.client(
            "s3", "us-east-1", endpoint_url=url, aws_access_key_id=key, aws_secret_access_key=secret
        )
        self.settings = {
            "CUTTERHEAD_S3_BUCKET": self.BUCKET,
            "CUTTERHEAD_S3_URL": url,
            "AWS_ACCESS_KEY_ID": key,
            "AWS_SECRET_ACCESS_KEY": secret,
        }

    def stop(self, how=signal.SIGKILL):
        super().stop(how)

    def names(self):
        listed = self.client.list_objects_v2(Bucket=self.BUCKET, Prefix="projects/")
        return {entry["Key"] for entry in listed.get("Contents", [])}

    def _takes_a_file(self):
        if not listens(self.port):
            return False
        with suppress(BotoCoreError, ClientError):
            self.client.create_bucket(Bucket=self.BUCKET)
        with suppress(BotoCoreError, ClientError):
            return self.client.put_object(Bucket=self.BUCKET, Key="ready", Body=b"." * 10_000)


def tls_proxy(folder, port, behind):
    """nginx as `localhost`, with the least that the manual asks: it keeps even the host back."""
    folder.mkdir()
    certify = (
        "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out certificate.pem -days 2 "
        "-subj /CN=localhost -addext subjectAltName=DNS:localhost"
    )
    command = [program("openssl"), *certify.split()]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    (folder / "nginx.conf").write_text(
        f"""
        daemon off; master_process off; pid nginx.pid; events {{}}
        http {{
            access_log off; {" ".join(f"{kind}_temp_path {kind};" for kind in kinds)}
            server {{
                listen 127.0.0.1:{port} ssl;
                ssl_certificate certificate.pem; ssl_certificate_key key.pem;
                client_max_body_size 300m;
                location / {{
                    proxy_pass http://127.0.0.1:{behind};
                    proxy_read_timeout {PATIENCE};
                    proxy_set_header X-Forwarded-Proto https;
                    proxy_set_header X-Forwarded-For $remote_addr;
                }}
            }}
        }}
        """
    )
    command = [program("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
    return Process(command, folder / "nginx.log", lambda: listens(port))
