"""What the benchmarks that drive a running gateway share."""

import re
import smtplib
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from conftest import POLICY, PROGRAM, TestStage
from stage import AGENT, BORDER


@contextmanager
def scratch_stage(policy=POLICY):
    with tempfile.TemporaryDirectory(prefix="postern-bench-") as folder:
        stage = TestStage(PROGRAM, Path(folder), policy)
        try:
            yield stage
        finally:
            stage.close()


def head_from(sender):
    """With the border's verdict, since replies to unverified senders are limited."""
    verdict = f"{BORDER}; dmarc=pass header.from={sender.rpartition('@')[2]}"
    return f"Authentication-Results: {verdict}\r\nFrom: {sender}\r\nTo: {AGENT}\r\nSubject: Hi\r\n"


def deliver(port, numbers, make, connections=8):
    """Sends `make(number)`, a sender and bytes, for each number."""

    def send(share):
        with smtplib.SMTP("127.0.0.1", port, "mx.shop.example") as client:
            for number in numbers[share::connections]:
                sender, raw = make(number)
                client.sendmail(sender, [AGENT], raw)

    with ThreadPoolExecutor(connections) as pool:
        list(pool.map(send, range(connections)))


def median_ms(work, runs=7):
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)


def megabytes(process, field="VmHWM"):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(rf"{field}:\s+(\d+)", status)[1]) / 1024
