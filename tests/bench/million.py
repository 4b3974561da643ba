"""Throughput with a million messages in the store, against that with twenty thousand. Needs root.

Sending a million takes too long, so the rows of the first are copied, under random keys.
"""

import argparse
import mmap
import os
import shutil
import sqlite3
import statistics
import time
from contextlib import closing

from crossing import message, text_of
from load import deliver, scratch_stage
from relay import feed
from stage import AGENT

SENT, ROUND, ROUNDS = 20_000, 1_500, 7
MAP_LOCKED = 0x2000
RANDOM_ID, RANDOM_NUMBER = "lower(hex(randomblob(10)))", "abs(random() / 2) * 2"
FRESH = {
    "originals": {"id": RANDOM_ID},
    "rebuilt": {"id": RANDOM_ID},
    "messages": {"position": "NULL", "id": RANDOM_ID, "thread": RANDOM_ID},
    "threads": {"position": "NULL", "agent_id": "agent_id || copy", "world_id": "world_id || copy"}
    | {"correspondent": "copy || correspondent", "thread": RANDOM_ID},
    "audit": {"position": "NULL", "id": RANDOM_ID},
    "fingerprints": {"fingerprint": RANDOM_NUMBER},
    "fingerprint_lists": {"position": "NULL", "owner": RANDOM_NUMBER},
    "attempts": {"position": "NULL", "id": RANDOM_ID},
}


def multiply(file, times):
    copies = f"WITH RECURSIVE c(copy) AS (SELECT 1 UNION SELECT copy + 1 FROM c LIMIT {times - 1})"
    with closing(sqlite3.connect(file, isolation_level=None)) as store:
        store.executescript("PRAGMA journal_mode = OFF; PRAGMA cache_size = -2000000")
        for table, fresh in FRESH.items():
            names = [column[1] for column in store.execute(f"PRAGMA table_info({table})")]
            values = ", ".join(fresh.get(name, name) for name in names)
            order = "ORDER BY 1" if table == "fingerprints" else ""
            store.execute(f"{copies} INSERT INTO {table} SELECT {values} FROM c, {table} {order}")
    os.sync()


def lock_in_memory(stage):
    """Some virtual machines drop what was not used for a minute."""
    with store_of(stage).open("rb") as file:
        flags = mmap.MAP_SHARED | mmap.MAP_POPULATE | MAP_LOCKED
        return mmap.mmap(file.fileno(), 0, flags, mmap.PROT_READ)


def drop_from_memory(stage):
    with store_of(stage).open("rb") as file:
        os.fsync(file)
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    return stage


def store_of(stage):
    return stage.folder / "state/postern.db"


def reply(number):
    to = message(number)[0]
    return (
        AGENT,
        to,
        f"From: {AGENT}\r\nTo: {to}\r\nSubject: Re: Hi\r\n\r\n{text_of(f'Re {number}', 60)}",
    )


def rates(stage, turn):
    """Of inbound mail, and of the replies to it."""
    numbers = range(SENT + turn * ROUND, SENT + (turn + 1) * ROUND)
    replies = [reply(number) for number in numbers]
    stage.world.mail.clear()
    start = time.perf_counter()
    deliver(stage.inbound, numbers, message)
    middle = time.perf_counter()
    feed(stage.outbound, replies, stage.password)
    assert len(stage.world.mail) == ROUND
    return ROUND / (middle - start), ROUND / (time.perf_counter() - middle)


def compare(title, rounds):
    for at, direction in enumerate(("inbound", "replies")):
        pairs = [(small[at], large[at]) for small, large in rounds]
        few, many = map(statistics.median, zip(*pairs))
        ratio = statistics.median(many / few for few, many in pairs)
        print(f"{title}, {direction}: from {few:.0f} to {many:.0f} a second, {ratio:.2f} times")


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
        print(f"From {SENT:,} to {size:,} messages ({file.stat().st_size >> 20} MB)")
        print(f"Each round adds {2 * ROUND:,} to both")
        small.start()
        large.start()
        # In turns, since a machine's speed drifts.
        with lock_in_memory(small):
            with lock_in_memory(large):
                compare("In memory", [(rates(small, n), rates(large, n)) for n in range(ROUNDS)])
            later = range(ROUNDS, ROUNDS + 3)
            compare(
                "On disk", [(rates(small, n), rates(drop_from_memory(large), n)) for n in later]
            )


if __name__ == "__main__":
    main()
