"""A private server of Debian's PostgreSQL."""

import itertools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from stage import free_ports

PROGRAMS = max(Path("/usr/lib/postgresql").glob("*/bin"), default=None)


class Postgres:
    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="postern-postgres-"))
        self.user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        if self.user:
            shutil.chown(self.folder, self.user)
        (self.port,) = free_ports(1)
        self.numbers = itertools.count()
        options = ("-U", "postern", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        self.run("initdb", "-D", "data", *options)
        self.start()

    def run(self, program, *arguments):
        line = [PROGRAMS / program, *arguments]
        subprocess.run(line, cwd=self.folder, user=self.user, stdout=subprocess.DEVNULL, check=True)

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k ''"
        self.run("pg_ctl", "start", "-D", "data", "-l", "log", "-o", options)

    def stop(self, mode="fast"):
        self.run("pg_ctl", "stop", "-D", "data", "-m", mode)

    def new_database(self):
        name = f"store{next(self.numbers)}"
        self.run("createdb", "-h", "127.0.0.1", "-p", str(self.port), "-U", "postern", name)
        return f"postgresql://postern@127.0.0.1:{self.port}/{name}"

    def close(self):
        self.stop("immediate")
        shutil.rmtree(self.folder)
