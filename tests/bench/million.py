"""Throughput with a million messages in the store, against that with twenty thousand.

Sending a million takes too long, so the rows of the first are copied, under random keys.
"""

import argparse
import os
import shutil
import sqlite3
import statistics
import time
from contextlib import closing

from crossing import message
from load import deliver, scratch_stage

SENT, ROUND, ROUNDS = 20_000, 2_000, 7
RANDOM_ID, RANDOM_NUMBER = "lower(hex(randomblob(10)))", "abs(random() / 2) * 2"
FRESH = {
    "originals": {"id": RANDOM_ID},
    "rebuilt": {"id": RANDOM_ID},
    "messages": {"position": "NULL", "id": RANDOM_ID, "thread": RANDOM_ID},
    "threads": {"position": "NULL", "agent_id": "agent_id || copy", "world_id": "world_id || copy"}
    | {"correspondent": "copy || correspondent", "thread": RANDOM_ID},
    "audit": {"position": "NULL", "id": RANDOM_ID},
    "prints": {"print": RANDOM_NUMBER},
}


def multiply(file, times):
    copies = f"WITH RECURSIVE c(copy) AS (SELECT 1 UNION SELECT copy + 1 FROM c LIMIT {times - 1})"
    with closing(sqlite3.connect(file, isolation_level=None)) as store:
        store.executescript("PRAGMA journal_mode = OFF; PRAGMA cache_size = -2000000")
        for table, fresh in FRESH.items():
            names = [column[1] for column in store.execute(f"PRAGMA table_info({table})")]
            values = ", ".join(fresh.get(name, name) for name in names)
            order = "ORDER BY 1" if table == "prints" else ""
            store.execute(f"{copies} INSERT INTO {table} SELECT {values} FROM c, {table} {order}")
    os.sync()


def rate(stage, turn):
    start, began = SENT + turn * ROUND, time.perf_counter()
    deliver(stage.inbound, range(start, start + ROUND), message)
    return ROUND / (time.perf_counter() - began)


def main():
    parser = argparse.ArgumentParser(prog="./run bench million", description=__doc__)
    parser.add_argument("size", type=int, nargs="?", default=1_000_000)
    size = parser.parse_args().size
    with scratch_stage() as small, scratch_stage() as large:
        small.agent.record = large.agent.record = lambda mail: None
        deliver(small.start().inbound, range(SENT), message)
        small.process.terminate()
        small.process.wait()
        file = shutil.copytree(small.folder / "state", large.folder / "state") / "postern.db"
        multiply(file, size // SENT)
        small.start()
        large.start()
        # In turns, since a machine's speed drifts.
        rounds = [(rate(small, turn), rate(large, turn)) for turn in range(ROUNDS)]
        few, many = map(statistics.median, zip(*rounds))
        ratio = statistics.median(many / few for few, many in rounds)
        print(f"{SENT:,} messages: {few:.0f} a second")
        print(f"{size:,} ({file.stat().st_size >> 20} MB): {many:.0f} a second, {ratio:.2f} times")


if __name__ == "__main__":
    main()
