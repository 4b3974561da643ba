"""Throughput beside a Postfix that only relays, added latency, CPU and memory. Needs root."""

import os
import random
import smtplib
import socket
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

from conftest import POLICY
from dovecot import accepts
from load import head_from, megabytes, scratch_stage
from stage import AGENT, free_ports, wait_until
from test_postfix import SERVICES

COUNT, CONNECTIONS = 1000, 8
WORDS = [f"word{number}" for number in range(2000)]


@contextmanager
def postfix(next_hop):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder, (port,) = Path(name), free_ports(1)
        folder.chmod(0o755)
        (folder / "queue").mkdir()
        (folder / "master.cf").write_text(f"127.0.0.1:{port} inet n - n - - smtpd\n{SERVICES}")
        (folder / "main.cf").write_text(
            f"compatibility_level = 3.6\nqueue_directory = {name}/queue\n"
            f"data_directory = {name}/data\nmyhostname = mx.shop.example\nmydestination =\n"
            f"mynetworks = 127.0.0.1\ninet_protocols = ipv4\nrelayhost = [127.0.0.1]:{next_hop}\n"
            f"maillog_file_prefixes = {name}\nmaillog_file = {name}/log\nalias_maps =\n"
            "smtp_dns_support_level = disabled\nsmtpd_peername_lookup = no\nin_flow_delay = 0\n"
        )
        subprocess.run(["postfix", "-c", folder, "start"], check=True, capture_output=True)
        try:
            wait_until(lambda: accepts(port), "Postfix")
            yield port
        finally:
            subprocess.run(["postfix", "-c", folder, "stop"], capture_output=True)


def words(chance, count):
    return " ".join(chance.choices(WORDS, k=count))


def newsletter(number):
    """30 KB of styled tables with 300 words that are its own."""
    chance, sender = random.Random(number), f"c{number}@example.com"
    style = "font-family:Helvetica,Arial,sans-serif;font-size:15px;color:#333;padding:8px 24px;"
    cell = f'<table width="600" style="{style}">\r\n<tr><td style="{style}\r\n{style * 3}">'
    body = "".join(f"{cell}{words(chance, 6)}</td></tr></table>\r\n" for _ in range(55))
    return sender, AGENT, f"{head_from(sender)}Content-Type: text/html\r\n\r\n{body}"


def reply(number):
    chance, to = random.Random(f"reply {number}"), f"c{number}@example.com"
    text = "\r\n".join(words(chance, 10) for _ in range(10))
    return AGENT, to, f"From: {AGENT}\r\nTo: {to}\r\nSubject: Re: Hi\r\n\r\n{text}"


def feed(port, mail, password=None, gap=0):
    """The seconds that each message takes. Each connection starts one every `gap` seconds."""

    def send(share):
        times = []
        time.sleep(gap * share / CONNECTIONS)
        with smtplib.SMTP("127.0.0.1", port, "mx.shop.example") as client:
            if password:
                client.login("agent", password)
            for message in mail[share::CONNECTIONS]:
                start = time.perf_counter()
                client.sendmail(*message)
                times.append(time.perf_counter() - start)
                time.sleep(max(0, gap - times[-1]))
        return times

    with ThreadPoolExecutor(CONNECTIONS) as pool:
        return [one for times in pool.map(send, range(CONNECTIONS)) for one in times]


def throughput(title, port, mail, sink, password=None):
    sink.mail.clear()
    start, before = time.perf_counter(), busy_seconds()
    feed(port, mail, password)
    wait_until(lambda: len(sink.mail) == len(mail), "all mail")
    rate, cpu = len(mail) / (time.perf_counter() - start), busy_seconds() - before
    print(f"{title}: {rate:.0f} a second, {1000 * cpu / len(mail):.1f} ms of CPU each")
    return rate


def busy_seconds():
    """Of the whole machine, without this program: helpers that have ended count too."""
    user, nice, system = map(int, Path("/proc/stat").read_text().split()[1:4])
    return (user + nice + system) / os.sysconf("SC_CLK_TCK") - time.process_time()


def p99(times):
    return 1000 * statistics.quantiles(times, n=100)[-1]


def main():
    mail = [newsletter(number) for number in range(2 * COUNT)]
    replies = [reply(number) for number in range(COUNT)]
    with scratch_stage() as stage, postfix(stage.agent.port) as relay:
        stage.start()
        rate = throughput("Inbound", stage.inbound, mail[:COUNT], stage.agent)
        throughput("  Postfix", relay, mail[:COUNT], stage.agent)
        throughput("Replies", stage.outbound, replies, stage.world, stage.password)
        throughput("  Postfix", relay, replies, stage.agent)
        through, direct = (
            feed(port, mail[COUNT:], gap=2 * CONNECTIONS / rate)
            for port in (stage.inbound, stage.agent.port)
        )
        print(f"p99 at half load: {p99(through):.0f} ms; without a gateway {p99(direct):.0f} ms")
        print(f"Peak memory: {megabytes(stage.process):.0f} MB")

    with scratch_stage() as stage, ExitStack() as idle:
        stage.start()
        for _ in range(5000):
            idle.enter_context(socket.create_connection(("127.0.0.1", stage.inbound))).recv(100)
        print(f"5,000 idle connections: {megabytes(stage.process):.0f} MB")

    with scratch_stage(POLICY) as stage, ThreadPoolExecutor(20) as pool:
        stage.start()
        head = "From: a@example.com\r\nSubject: %d\r\nContent-Type: image/png\r\n"
        body = "Content-Transfer-Encoding: base64\r\n\r\n" + ("QUJD" * 19 + "\r\n") * 336_000

        def send_large(number):
            with smtplib.SMTP("127.0.0.1", stage.inbound) as client:
                client.sendmail("a@example.com", AGENT, (head % number + body).encode())

        list(pool.map(send_large, range(20)))
        print(f"Twenty messages of 25 MB at once: {megabytes(stage.process):.0f} MB")


if __name__ == "__main__":
    main()
