"""Times what an operator does, on PostgreSQL and on SQLite: scripts/bench operations [--problems N].

A simulated campaign on PostgreSQL is backed up and restored, beside pg_dump and pg_restore. A copy that is
restored into SQLite gives the figures for SQLite. Commands are whole processes, and requests go over loopback
to `serve`, one at a time.
"""

import argparse
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import httpx2
from django.db import connection

from benchmarks.installation import ROOT, Service, free_port, installation

BENCHSMITH = [sys.executable, str(ROOT / "manage.py")]
EMAIL, PASSWORD = "organiser0@example.org", "a long pass phrase"


def time_command(label: str, *command: str | Path, env: dict[str, str] | None = None) -> float:
    started = time.perf_counter()
    subprocess.run(command, env=env, check=True, capture_output=True)
    seconds = time.perf_counter() - started
    print(f"{label:44}{seconds:8.2f} s", flush=True)
    return seconds


def time_request(label: str, send: Callable[[], httpx2.Response], repeats: int) -> None:
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        reply = send()
        times.append(1000 * (time.perf_counter() - started))
        if reply.status_code != (302 if reply.request.method == "POST" else 200):
            sys.exit(f"{label} gave {reply.status_code}")
    p95 = statistics.quantiles(times, n=20, method="inclusive")[-1]
    print(f"{label:44}{statistics.median(times):8.1f} ms, p95 {p95:.1f}", flush=True)


@contextmanager
def serving(env: dict[str, str]) -> Iterator[str]:
    port, started = free_port(), time.perf_counter()
    command = [*BENCHSMITH, "serve", f"--port={port}"]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as server:
        try:
            if not any("Ctrl-C" in line for line in server.stdout or ()):
                sys.exit("The server did not start")
            print(f"{'serve, until every part is ready':44}{time.perf_counter() - started:8.2f} s")
            yield f"http://127.0.0.1:{port}"
        finally:
            server.send_signal(signal.SIGINT)


def time_in_use(env: dict[str, str], token: str) -> None:
    for command in (["--help"], ["invite", "new@example.org"], ["leaderboard"]):
        time_command(command[0], *BENCHSMITH, *command, env=env)
    with (
        serving(env) as url,
        httpx2.Client(base_url=url, trust_env=False) as browser,
        httpx2.Client(base_url=url, trust_env=False, headers={"Authorization": f"Bearer {token}"}) as program,
    ):

        def sign_in() -> httpx2.Response:
            browser.cookies.clear()
            form = {"csrfmiddlewaretoken": browser.get("/account/login/").cookies["csrftoken"]}
            return browser.post("/account/login/", data=form | {"login": EMAIL, "password": PASSWORD})

        time_request("signing in", sign_in, 5)
        for path in ("/people/", "/people/?q=taker2", "/status/", "/healthz"):
            time_request(path, partial(browser.get, path), 40)
        for path in ("/api/v1/me/", "/api/v1/people/", "/api/v1/problems/1/"):
            time_request(f"{path} by token", partial(program.get, path), 100)
        time_request("/api/v1/schema/", partial(program.get, "/api/v1/schema/"), 5)


def time_backups(server: Service, folder: Path, on_sqlite: dict[str, str]) -> None:
    def empty_database(name: str) -> str:
        with connection.cursor() as cursor:
            cursor.execute(f"CREATE DATABASE {name}")
        return f"{server.url.rpartition('/')[0]}/{name}"

    programs, backup, dump = Path(server.command[0]).parent, folder / "backup.zip", folder / "dump"
    ours = time_command("backup", *BENCHSMITH, "backup", backup, "--with-secret-key")
    peer = time_command("pg_dump -Fc -Z1", programs / "pg_dump", "-Fc", "-Z1", "-f", dump, server.url)
    print(f"  {ours / peer:.1f} times as long; {backup.stat().st_size >> 20} MB")
    env = os.environ | {"DATABASE_URL": empty_database("ours")}
    ours = time_command("restore", *BENCHSMITH, "restore", backup, env=env)
    peer = time_command("pg_restore", programs / "pg_restore", "-d", empty_database("peer"), dump)
    print(f"  {ours / peer:.1f} times as long")
    time_command("restore into SQLite", *BENCHSMITH, "restore", backup, env=on_sqlite)
    time_command("backup of SQLite", *BENCHSMITH, "backup", backup, env=on_sqlite)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--problems", type=int, default=50_000, help="each has ten answers")
    problems = parser.parse_args().problems
    with installation() as servers, tempfile.TemporaryDirectory() as folder:
        from accounts.models import User
        from accounts.tokens import create_token
        from benchmarks.large_campaign import populate

        populate(problems, 10 * problems)
        organiser = User.objects.get(email=EMAIL)
        organiser.set_password(PASSWORD)
        organiser.save()
        token = create_token(user=organiser, name="benchmark")
        on_sqlite = os.environ | {"BENCHSMITH_DATA": f"{folder}/data", "DATABASE_URL": "", "BROKER_URL": ""}

        print(f"{problems:,} problems")
        time_backups(servers["database"], Path(folder), on_sqlite)
        for name, env in (("PostgreSQL", dict(os.environ)), ("SQLite", on_sqlite)):
            print(f"\nOn {name}")
            time_in_use(env, token)


if __name__ == "__main__":
    main()
