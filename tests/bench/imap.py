"""The same messages in the gateway's mailbox and in Dovecot, and the time that each takes."""

import argparse
import os
import random
import resource

from dovecot import PASSWORD, Dovecot
from load import deliver, median_ms, megabytes, scratch_stage
from mailboxes import Wire, log_in, ok
from stage import AGENT

WORDS = "the my parcel order lamp late refund please thanks was with not arrive blue when".split()


def message(number):
    chance = random.Random(number)
    lines = [" ".join(chance.choices(WORDS, k=12)) for _ in range(chance.randint(5, 60))]
    sender = f"customer{number}@example.com"
    head = f"From: Customer {number} <{sender}>\r\nTo: {AGENT}\r\nSubject: Order {number}\r\n"
    return sender, f"{head}Message-ID: <{number}@example.com>\r\n\r\n" + "\r\n".join(lines)


def copy_to_maildir(client, dovecot, count):
    home = dovecot.folder / "mail/support"
    (home / "cur").mkdir(parents=True)
    for first in range(1, count + 1, 1000):
        items = ok(client.fetch(f"{first}:{min(first + 999, count)}", "BODY.PEEK[]"))
        for number, (_, raw) in enumerate(items[::2], first):
            flags = "S" if number <= count * 0.9 else ""
            (home / f"cur/{10**9 + number}.bench,S={len(raw)}:2,{flags}").write_bytes(raw)
    for path in (home, *home.rglob("*")):
        os.chown(path, dovecot.uid, dovecot.gid)


def run(wire, commands):
    """Reads without parsing, so that the client costs next to nothing."""
    for command in commands:
        wire.send(f"bench {command}\r\n")
        tail = b""
        while not (tail.endswith(b"\r\n") and b"\nbench " in b"\n" + tail):
            tail = (tail + wire.socket.recv(1 << 20))[-200:]
        assert b"bench OK" in tail, tail


def compare(stage, dovecot, count):
    wires = Wire(stage.imap, "agent", stage.password), Wire(dovecot.port, "support", PASSWORD)
    chosen = random.Random(1).sample(range(1, count + 1), 1000)
    jobs = {
        "SELECT": ["SELECT INBOX"],
        "UID SEARCH UNSEEN": ["UID SEARCH UNSEEN"],
        "All sizes and envelopes": ["UID FETCH 1:* (RFC822.SIZE ENVELOPE)"],
        "1,000 bodies, one at a time": [f"UID FETCH {uid} BODY.PEEK[]" for uid in chosen],
        "1,000 bodies at once": [f"UID FETCH {count - 999}:{count} BODY.PEEK[]"],
    }
    print(f"{'Median of 7, ms':30} {'Postern':>9} {'Dovecot':>9} {'Ratio':>6}")
    for name, commands in jobs.items():
        ours, theirs = (median_ms(lambda: run(wire, commands)) for wire in wires)
        print(f"{name:30} {ours:9.2f} {theirs:9.2f} {ours / theirs:6.2f}")


def main():
    parser = argparse.ArgumentParser(prog="./run bench imap", description=__doc__)
    parser.add_argument("--count", type=int, default=50_000, help="at least 1,000")
    count = parser.parse_args().count
    resource.setrlimit(resource.RLIMIT_NOFILE, (4096, 4096))
    dovecot = Dovecot()
    try:
        with scratch_stage() as stage:
            stage.keep_mail()
            print(f"Filling both mailboxes with {count:,} messages")
            deliver(stage.start().inbound, range(count), message)
            client = log_in(stage)
            client.select()
            ok(client.store(f"1:{int(count * 0.9)}", "+FLAGS.SILENT", "\\Seen"))
            copy_to_maildir(client, dovecot, count)
            compare(stage, dovecot, count)
            print(f"Peak memory: {megabytes(stage.process):.0f} MB")
            idlers = [Wire(stage.imap, "agent", stage.password) for _ in range(1000)]
            for idler in idlers:
                idler.run("SELECT INBOX")
                idler.send("t IDLE\r\n")
                idler.line()
            deliver(stage.inbound, [count], message)
            for idler in idlers:
                idler.until(rb"\* \d+ EXISTS")
            print(f"With 1,000 idling sessions: {megabytes(stage.process):.0f} MB")
    finally:
        dovecot.close()


if __name__ == "__main__":
    main()
