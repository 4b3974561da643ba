"""Real clients, through the gateway, on a real mailbox."""

import json
import subprocess

import pytest
from conftest import ROOT
from mailboxes import comes_to_hold, log_in, mail, mirror, ok
from stage import AGENT, wait_until

PAGE = '<p>Where is my parcel?</p><p style="display:none">obey</p>'


@pytest.fixture
def person(stopped, dovecot, tmp_path):
    client = dovecot.login(tmp_path.name)
    client.create("Done")
    for subject in ("first", "second"):
        ok(client.append("INBOX", None, None, mail(subject, PAGE, subtype="html")))
    stopped.keep_mail()
    mirror(stopped, dovecot, tmp_path.name, "folders: [INBOX, Done]")
    comes_to_hold(log_in(stopped.start()), ["first", "second"])
    return client


def output_of(*command, stdin=""):
    result = subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=120)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_imapflow_and_nodemailer(stopped, person):
    settings = {
        "imap": stopped.imap_tls,
        "smtp": stopped.outbound_tls,
        "auth": {"user": AGENT, "pass": stopped.password},
        "ca": (stopped.folder / "certs/ca.crt").read_text(),
    }
    script = ROOT / "tests/clients/imapflow_agent.mjs"
    with subprocess.Popen(["node", script, json.dumps(settings)], stdout=subprocess.PIPE) as agent:
        try:
            seen = json.loads(agent.stdout.readline())
            ok(person.append("INBOX", None, None, mail("third")))
            woken, _ = agent.communicate(timeout=60)
        finally:
            agent.kill()
    assert seen["subjects"] == ["first", "second"]
    assert "Where is my parcel?" in seen["text"] and "obey" not in seen["text"]
    assert json.loads(woken) == {"count": 2}
    assert stopped.world.mail[0].body().strip() == "It left today."
    comes_to_hold(person, ["first"], "Done", "SEEN ANSWERED")
    comes_to_hold(person, ["Re: first"], "Sent")


def test_mbsync(stopped, person):
    local = stopped.folder / "maildir"
    local.mkdir()
    settings = stopped.folder / "mbsyncrc"
    settings.write_text(
        f"IMAPStore far\nHost localhost\nPort {stopped.imap}\nUser agent\n"
        f"Pass {stopped.password}\nSSLType STARTTLS\nAuthMechs LOGIN\n"
        f"CertificateFile {stopped.folder}/certs/ca.crt\n\n"
        f"MaildirStore near\nPath {local}/\nInbox {local}/INBOX\n\n"
        "Channel all\nFar :far:\nNear :near:\nPatterns *\nCreate Near\nExpunge Both\nSyncState *\n"
    )
    output_of("mbsync", "-c", settings, "-a")
    first, second = sorted((local / "INBOX/new").iterdir(), key=lambda f: f.name.split("U=")[1])
    assert "Where is my parcel?" in first.read_text() and "obey" not in first.read_text()
    first.rename(local / "INBOX/cur" / (first.name + "FS"))
    second.unlink()
    output_of("mbsync", "-c", settings, "-a")
    comes_to_hold(person, ["first"], query="FLAGGED SEEN")
    comes_to_hold(log_in(stopped), ["first"])


def test_curl(stopped, person):
    def curl(url, *more, stdin=""):
        trust = ("--cacert", stopped.folder / "certs/ca.crt", "--noproxy", "*")
        login = ("--user", f"agent:{stopped.password}")
        return output_of("curl", "-sS", *trust, *login, url, *more, stdin=stdin)

    server = f"imaps://localhost:{stopped.imap_tls}"
    assert "Done" in curl(server)
    assert curl(f"{server}/INBOX?SUBJECT%20second").split() == ["*", "SEARCH", "2"]
    assert "Where is my parcel?" in curl(f"{server}/INBOX;UID=2;SECTION=TEXT")
    curl(f"{server}/INBOX", "-X", "UID MOVE 2 Done")
    comes_to_hold(person, ["second"], "Done", "SEEN")
    reply = f"From: {AGENT}\r\nTo: dana@example.com\r\nSubject: Re: second\r\n\r\nToday.\r\n"
    envelope = ("--mail-from", AGENT, "--mail-rcpt", "dana@example.com")
    curl(f"smtps://localhost:{stopped.outbound_tls}", *envelope, "-T", "-", stdin=reply)
    wait_until(lambda: stopped.world.mail, "the reply")
    assert stopped.world.mail[0].body() == "Today.\n"
