"""Customers and agents who try again until they get a 250, and an account of their mail."""

import imaplib
import itertools
import queue
import random
import re
import smtplib
import socket
import subprocess
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

from mailboxes import log_in, ok, read, uids
from stage import AGENT, BORDER, compose, finish, reply_to, wait_until

RELAYED = "sales@shop.example"
WORDS = "the my parcel order lamp late refund please thanks was with not arrive blue when".split()
LAST_WORD = "Goodbye"
BROKEN = (OSError, imaplib.IMAP4.abort)


def with_two_agents(stage):
    """AGENT reads the gateway's own mailbox, and mail for RELAYED goes on to `stage.agent`."""
    stage.keep_mail()
    stage.edit_config(
        "agents:\n",
        f"agents:\n  sales:\n    addresses: {RELAYED}\n    password_file: agent.pass\n"
        f'    next_hop: {{address: "127.0.0.1:{stage.agent.port}", tls: none}}\n',
    )
    return stage


def children(pid):
    found = []
    for thread in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):
            found += map(int, thread.read_text().split())
    return found


def question(number):
    """Even numbers are for the mailbox. One in seven fails DMARC, and so is held."""
    chance = random.Random(number)
    lines = [" ".join(chance.choices(WORDS, k=12)) for _ in range(chance.randint(5, 200))]
    page = "".join(f"<p>{line}</p>\n" for line in [*lines, LAST_WORD])
    sender, recipient = f"c{number}@example.com", RELAYED if number % 2 else AGENT
    message = compose(sender, recipient, f"Order {number}", page, "html")
    if number % 5 == 0:
        message.add_attachment("lamp,2\n", subtype="csv", filename="order.csv")
    verdict = f"{BORDER}; dmarc={'fail' if number % 7 == 6 else 'pass'} header.from=example.com"
    return sender, recipient, f"Authentication-Results: {verdict}\r\n".encode() + message.as_bytes()


class Traffic:
    """Runs inside `with`. Leaving it waits until each mail is taken and each is answered."""

    def __init__(self, stage, customers=2, interval=0.0):
        self.stage, self.customers, self.interval = stage, customers, interval
        self.accepted = {}  # by subject: the text of its 250
        self.tries = Counter()  # by subject: how often the gateway was offered it
        self.refusals = Counter()  # by code
        self.numbers = itertools.count()
        self.unanswered, self.seen = queue.Queue(), {}
        self.ending, self.ended = threading.Event(), threading.Event()
        self.cleanup = ExitStack()

    def __enter__(self):
        self.reserve_ports()
        self.stage.agent.record = self.take_relayed
        pool = self.cleanup.enter_context(ThreadPoolExecutor(2 * self.customers + 1))
        self.cleanup.callback(self.ended.set)
        self.writers = [pool.submit(self.write) for _ in range(self.customers)]
        self.reader = pool.submit(self.read_mailbox)
        self.agents = [pool.submit(self.answer) for _ in range(self.customers)]
        return self

    def __exit__(self, error, *_):
        self.ending.set()
        with self.cleanup:
            if not error:
                self.wait(self.reader.done, "the last mail to be taken")
                self.wait(lambda: not self.unanswered.unfinished_tasks, "the last reply")

    def reserve_ports(self):
        """While the gateway is down, no other program may be given its ports."""
        stage = self.stage
        for port in (stage.inbound, stage.outbound, stage.outbound_tls, stage.imap, stage.imap_tls):
            holder = self.cleanup.enter_context(socket.socket())
            holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            holder.bind(("127.0.0.1", port))

    def check(self):
        for client in (*self.writers, self.reader, *self.agents):
            if client.done():
                client.result()

    def wait(self, holds, what):
        wait_until(lambda: self.check() or holds(), what)
        self.check()

    def wait_for_more(self, count):
        goal = len(self.accepted) + count
        self.wait(lambda: len(self.accepted) >= goal, f"{count} more messages to be taken")

    def submit(self, port, subject, sender, recipient, raw):
        while not self.ended.is_set():
            with suppress(OSError), smtplib.SMTP("127.0.0.1", port, BORDER, timeout=60) as client:
                client.ehlo()
                if port == self.stage.outbound:
                    client.starttls(context=self.stage.tls)
                    client.login(sender, self.stage.password)
                self.tries[subject] += 1
                code, text = finish(client, sender, [recipient], raw)
                assert code < 500, f"{subject}: {code} {text}"
                if code == 250:
                    self.accepted[subject] = text
                else:
                    self.refusals[code] += 1
            if subject in self.accepted:
                return
            time.sleep(0.05)

    def write(self):
        due = time.monotonic()
        while not self.ending.wait(due - time.monotonic()):
            due = max(due + self.interval, time.monotonic() - 1)
            number = next(self.numbers)
            self.submit(self.stage.inbound, f"Order {number}", *question(number))
            # Else a backlog of replies would outlast the test.
            while self.unanswered.qsize() > 10 and not self.ending.wait(0.02):
                pass

    def take_relayed(self, mail):
        self.stage.agent.mail.append(mail)
        self.take(RELAYED, mail)

    def take(self, agent, mail):
        if self.seen.setdefault(mail.message["Subject"], mail) is mail:
            self.unanswered.put((agent, mail))

    def read_mailbox(self):
        while not self.ended.wait(0.05):
            with suppress(*BROKEN), log_in(self.stage) as client:
                for _ in range(20):
                    is_last = all(writer.done() for writer in self.writers)
                    self.read_unseen(client)
                    if is_last:
                        return
                    time.sleep(0.1)

    def read_unseen(self, client):
        # A store that is full refuses these two; the mail is then read again later.
        if client.select()[0] != "OK":
            return
        for uid in uids(client, "UNSEEN"):
            self.take(AGENT, read(client, uid))
            client.uid("STORE", str(uid), "+FLAGS.SILENT", "(\\Seen)")

    def answer(self):
        while not self.ended.is_set():
            with suppress(queue.Empty):
                agent, mail = self.unanswered.get(timeout=0.05)
                reply = reply_to(mail, f"It is on its way. {LAST_WORD}")
                reply.replace_header("From", agent)
                customer = reply["To"].addresses[0].addr_spec
                self.submit(
                    self.stage.outbound, reply["Subject"], agent, customer, reply.as_bytes()
                )
                self.unanswered.task_done()


def kill_repeatedly(traffic, kills, seed):
    """Returns how many more kills, one after every fifth, fell on a gateway that was starting."""
    stage, chance = traffic.stage, random.Random(seed)
    for kill in range(1, kills + 1):
        traffic.wait_for_more(1)
        time.sleep(chance.uniform(0, 0.4))
        assert stage.process.poll() is None, stage.log.read_text()
        stage.process.kill()
        stage.process.wait()
        if kill % 5 == 0:
            line = [stage.program, "serve", "--config", stage.config]
            with subprocess.Popen(line, stderr=subprocess.DEVNULL) as starting:
                time.sleep(chance.uniform(0, 0.05))
                starting.kill()
        stage.start()
    return kills // 5


class Account:
    """Where each message is, by subject, as the next hops, IMAP and `held list` tell it."""

    def __init__(self, traffic):
        stage = traffic.stage
        self.accepted, self.tries = traffic.accepted, traffic.tries
        with log_in(stage) as client:
            ok(client.select(readonly=True))
            kept = [read(client, uid) for uid in uids(client)]
        self.delivered = Counter(
            mail.message["Subject"]
            for mail in (*kept, *stage.agent.mail, *stage.world.mail)
            if LAST_WORD in mail.body()
        )
        # Mail that could not be read is held without a subject, but its 250 names its ID.
        named = {
            word: subject
            for subject, answer in self.accepted.items()
            for word in re.findall(r"\w+", answer)
        }
        self.held = Counter(held["subject"] or named.get(held["id"]) for held in stage.held())
        self.audit = stage.command("audit", "verify")

    def faults(self):
        found = [f"audit: {self.audit.stdout}{self.audit.stderr}"] if self.audit.returncode else []
        for subject, answer in self.accepted.items():
            delivered, held = self.delivered[subject], self.held[subject]
            if not delivered and (not held or answer.startswith("2.0.0 Sent as")):
                found.append(f"lost: {subject}")
            elif subject.startswith("Re: ") and max(delivered, held) > 1:
                found.append(f"twice: {subject}")
            elif not subject.startswith("Re: ") and delivered + held > self.tries[subject]:
                found.append(f"more copies than tries: {subject}")
        return found

    def table(self):
        rows = {name: Counter() for name in ("inbound, kept", "inbound, relayed", "replies")}
        for subject in self.accepted:
            kind = 2 if subject.startswith("Re: ") else int(subject.split()[-1]) % 2
            delivered, held = self.delivered[subject], self.held[subject]
            list(rows.values())[kind].update(
                {
                    "got 250": 1,
                    "tried again": int(self.tries[subject] > 1),
                    "delivered": int(delivered > 0),
                    "only held": int(held > 0 and not delivered),
                    "delivered and held": int(held > 0 and delivered > 0),
                    "delivered twice": int(delivered > 1),
                }
            )
        return "\n".join(
            f"{name}: " + ", ".join(f"{count:,} {what}" for what, count in row.items())
            for name, row in rows.items()
        )
