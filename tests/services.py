"""A real PostgreSQL and a real Temporal, on loopback. To run a command beside both: python tests/services.py COMMAND...

The command finds them through two variables. Without those, tests and benchmarks start servers of their own.
"""

import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psycopg

POSTGRES_VARIABLE, TEMPORAL_VARIABLE = "TEST_POSTGRES_URL", "TEST_TEMPORAL_ADDRESS"
PATIENCE_SECONDS = 180
SHUTDOWNS = {"fast": signal.SIGINT, "immediate": signal.SIGQUIT}
_DEBIAN_VERSIONS = Path("/usr/lib/postgresql")


class NotInstalled(Exception):
    pass


def wait_until(condition, what, seconds=PATIENCE_SECONDS, every=0.02):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds} s for {what}")
        time.sleep(every)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Postgres:
    """A server with the default settings, so with fsync on and 100 connections."""

    def __init__(self, folder):
        initdb = shutil.which("initdb") or max(_DEBIAN_VERSIONS.glob("*/bin/initdb"), default=None)
        if not initdb:
            raise NotInstalled("PostgreSQL is not installed")
        self._programs, self._folder, self._port = Path(initdb).resolve().parent, folder, free_port()
        self._options = {"cwd": folder, "start_new_session": True}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            os.chown(folder, nobody.pw_uid, nobody.pw_gid)
            self._options |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        self.url = f"postgresql://tieout@127.0.0.1:{self._port}/postgres"
        settings = ["--username=tieout", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync"]
        subprocess.run([initdb, *settings, "data"], check=True, stdout=subprocess.DEVNULL, **self._options)

    def start(self):
        place = ["-h", "127.0.0.1", "-p", str(self._port)]
        command = [self._programs / "postgres", "-D", "data", "-k", "", *place]
        is_ready = [self._programs / "pg_isready", "-U", "tieout", "-d", "postgres", *place]
        self._process = _started(command, is_ready, self._folder / "log", **self._options)

    def stop(self, mode="fast"):
        self._process.send_signal(SHUTDOWNS[mode])
        self._process.wait(PATIENCE_SECONDS)


@contextmanager
def own_postgres():
    with tempfile.TemporaryDirectory(prefix="tieout-postgres-") as folder:
        server = Postgres(Path(folder))
        server.start()
        try:
            yield server
        finally:
            server.stop()


@contextmanager
def postgres_url():
    """That of a server which others may be using too."""
    if given := os.environ.get(POSTGRES_VARIABLE):
        yield given
    else:
        with own_postgres() as server:
            yield server.url


@contextmanager
def fresh_database(server_url):
    name = f"tieout_{secrets.token_hex(6)}"
    with psycopg.connect(server_url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    try:
        yield f"{server_url.rpartition('/')[0]}/{name}"
    finally:
        with psycopg.connect(server_url, autocommit=True) as connection:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def temporal_address():
    if given := os.environ.get(TEMPORAL_VARIABLE):
        yield given
        return
    if not shutil.which("temporal"):
        raise NotInstalled("Temporal's command line is not installed")
    port = free_port()
    command = ["temporal", "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", str(port)]
    is_ready = ["temporal", "workflow", "count", "--address", f"127.0.0.1:{port}"]
    with tempfile.TemporaryDirectory(prefix="tieout-temporal-") as folder:
        server = _started(command, is_ready, Path(folder) / "log", start_new_session=True)
        try:
            yield f"127.0.0.1:{port}"
        finally:
            server.kill()  # It keeps nothing on disk.
            server.wait()


def _started(command, is_ready, log, **options):
    def has_started():
        if server.poll() is not None:
            raise RuntimeError(f"{command[0]} did not start:\n{log.read_text()}")
        return subprocess.run(is_ready, capture_output=True, check=False).returncode == 0

    with log.open("a") as output:
        server = subprocess.Popen(command, stdout=output, stderr=output, **options)
    try:
        wait_until(has_started, command[0], every=0.1)
    except BaseException:
        server.kill()
        raise
    return server


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the servers are stopped then too.
    with postgres_url() as url, temporal_address() as address:
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | {POSTGRES_VARIABLE: url, TEMPORAL_VARIABLE: address}))
