"""What is slow or large to read costs other mail neither its turn nor its content."""

import io
import os
import re
import signal
import threading
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

from documents import pdf
from stage import AGENT, compose, reply_to, wait_until
from traffic import children

SLOW = pdf("0.2 g 0 0 590 790 re f 0.7 g " * 15000 + "0 g BT /F 12 Tf 50 500 Td (late) Tj ET", 40)


def invoice(word):
    return pdf(f"BT /F 12 Tf 50 500 Td ({word}) Tj ET")


def with_files(sender, *files):
    message = compose(sender, AGENT, "Papers", "Here are the papers.")
    for number, content in enumerate(files):
        message.add_attachment(content, "application", "octet-stream", filename=f"paper{number}")
    return message


def pdf_readers(stage):
    helpers = children(stage.process.pid)
    (helper,) = [pid for pid in helpers if "pdf" in Path(f"/proc/{pid}/comm").read_text()]
    return children(helper)


def cpu_seconds(pid):
    with suppress(OSError):
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
    return 0


def wait_for_a_slow_reader(stage):
    def at_work():
        return [pid for pid in pdf_readers(stage) if cpu_seconds(pid) > 0.2]

    wait_until(at_work, "a PDF to be read")
    return at_work()[0]


@contextmanager
def arriving(stage, messages):
    """Gives the answers so far. Those that are still missing at the end are not waited for."""
    answers = []

    def arrive(message):
        with suppress(OSError):
            answers.append(stage.arrive(message)[0])

    threads = [threading.Thread(target=arrive, args=[message]) for message in messages]
    for thread in threads:
        thread.start()
    try:
        yield answers
    finally:
        stage.process.kill()
        for thread in threads:
            thread.join()


def test_slow_pdfs_from_many_senders_stop_no_mail_reply_or_honest_pdf(stage):
    slow = [with_files(f"mal@host{number}.example", SLOW) for number in range(40)]
    with arriving(stage, slow) as answers:
        wait_for_a_slow_reader(stage)
        reply = reply_to(stage.ask(), "Here is the invoice.")
        reply.add_attachment(invoice("copy"), "application", "pdf", filename="invoice.pdf")
        assert stage.send(reply)[0] == 250
        assert stage.arrive(with_files("dana@example.com", invoice("walnut")))[0] == 250
        assert "walnut" in stage.agent.mail[-1].body()
        assert not answers


def test_a_backlog_costs_no_mail_a_file(stage):
    words = [f"item{number}x" for number in range(12)]
    mail = [with_files(f"dana{n}@example.com", *map(invoice, words)) for n in range(12)]
    with ThreadPoolExecutor(len(mail)) as pool:
        assert [code for code, _ in pool.map(stage.arrive, mail)] == [250] * len(mail)
    assert [re.findall(r"item\d+x", one.body()) for one in stage.agent.mail] == [words] * len(mail)


def test_time_without_the_cpu_does_not_count_against_a_mail(stage):
    wait_until(lambda: [cpu_seconds(pid) for pid in pdf_readers(stage)] == [0], "a fresh process")
    (reader,) = pdf_readers(stage)
    os.kill(reader, signal.SIGSTOP)
    message = with_files("dana@example.com", invoice("walnut"), invoice("cherry"))
    with arriving(stage, [message]) as answers:
        time.sleep(16)  # longer than all the files of a mail may compute
        os.kill(reader, signal.SIGCONT)
        wait_until(lambda: answers, "the answer")
    assert answers == [250]
    assert re.findall("walnut|cherry", stage.agent.mail[0].body()) == ["walnut", "cherry"]


def test_a_file_that_computes_too_long_becomes_a_note(stage):
    assert stage.arrive(with_files("dana@example.com", SLOW, invoice("walnut")))[0] == 250
    body = stage.agent.mail[0].body()
    assert "reading it takes more than 10 s" in body and "walnut" in body


def test_a_file_whose_reader_dies_at_work_becomes_a_note(stage):
    with arriving(stage, [with_files("dana@example.com", SLOW, invoice("walnut"))]) as answers:
        os.kill(wait_for_a_slow_reader(stage), signal.SIGKILL)
        wait_until(lambda: answers, "the answer")
    body = stage.agent.mail[0].body()
    assert "its reader crashed" in body and "walnut" in body


def test_a_helper_that_dies_at_work_costs_no_mail_its_file(stage):
    with arriving(stage, [with_files("dana@example.com", SLOW)]) as answers:
        first = wait_for_a_slow_reader(stage)
        helper = Path(f"/proc/{first}/stat").read_text().rpartition(")")[2].split()[1]
        os.kill(int(helper), signal.SIGKILL)
        wait_until(lambda: not Path(f"/proc/{helper}").exists(), "a new helper")
        assert wait_for_a_slow_reader(stage) != first
        assert not answers


def test_archives_are_unpacked_within_the_memory_limit_and_read_whole(stopped, monkeypatch):
    # AddressSanitizer would keep what was freed.
    monkeypatch.setenv("ASAN_OPTIONS", os.environ.get("ASAN_OPTIONS", "") + ":quarantine_size_mb=0")

    def peak_megabytes():
        status = Path(f"/proc/{stage.process.pid}/status").read_text()
        return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) >> 10

    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("blank.bin", bytes(40 << 20))
        archive.writestr("order.txt", "walnut")
    stopped.edit_config("inbound:\n", "inbound:\n  limits: {buffered: 64MB}\n")
    stage = stopped.start()
    stage.ask()
    before = peak_megabytes()
    mail = [with_files(f"dana{n}@example.com", packed.getvalue()) for n in range(10)]
    with ThreadPoolExecutor(len(mail)) as pool:
        assert [code for code, _ in pool.map(stage.arrive, mail)] == [250] * len(mail)
    assert ["walnut" in one.body() for one in stage.agent.mail[1:]] == [True] * len(mail)
    assert peak_megabytes() - before < 100
