import shutil
import signal
import smtplib
import socket
import ssl
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import POLICY, PROGRAM, TestStage
from stage import AGENT, compose, reply_to, wait_until

STAFF = "kim@staff.shop.example"


@pytest.fixture
def other(tmp_path):
    (tmp_path / "other").mkdir()
    stage = TestStage(PROGRAM, tmp_path / "other", POLICY)
    yield stage
    stage.close()


def reload(stage, expected):
    count = stage.log.read_text().count(expected)
    stage.process.send_signal(signal.SIGHUP)
    wait_until(lambda: stage.log.read_text().count(expected) > count, expected)


@pytest.mark.parametrize("tls, mechanism", [("--tls", "PLAIN"), ("--tlsc", "LOGIN")])
def test_swaks_sends_over_tls(shared, tls, mechanism):
    port = shared.outbound if tls == "--tls" else shared.outbound_tls
    options = f"--server 127.0.0.1:{port} {tls} --tls-verify --pipeline --from {AGENT} --to {STAFF}"
    login = f"--auth {mechanism} --auth-user agent --auth-password {shared.password}"
    authority = ["--tls-ca-path", shared.folder / "certs/ca.crt"]
    subprocess.run(
        ["swaks", *options.split(), *login.split(), *authority, "--body", mechanism], check=True
    )
    assert shared.world.mail[-1].body().strip() == mechanism


def test_smtplib_sends_over_implicit_tls(shared):
    with smtplib.SMTP_SSL("localhost", shared.outbound_tls, context=shared.tls) as client:
        client.login("Agent", shared.password)
        client.send_message(compose(AGENT, STAFF, "Grüße", "Schön"))
    assert shared.world.mail[-1].message["Subject"] == "Grüße"


def test_a_wrong_password_is_refused_and_not_logged(shared):
    with smtplib.SMTP("127.0.0.1", shared.outbound) as client:
        client.ehlo()
        client.user, client.password = "agent", "wrong-secret"
        with pytest.raises(smtplib.SMTPAuthenticationError):
            client.auth("PLAIN", client.auth_plain)
    assert "a login from 127.0.0.1 failed" in shared.log.read_text()
    assert "secret" not in shared.log.read_text()


def test_an_international_address_can_be_answered(shared):
    assert shared.send(reply_to(shared.ask("zoë@example.com"), "Hallo"))[0] == 250
    assert shared.world.mail[-1].recipients == ["zoë@example.com"]


@pytest.mark.parametrize("tls", ["starttls", "implicit"])
def test_a_next_hop_is_verified_and_logged_in_to(stopped, other, tls):
    other.start()
    port = other.outbound if tls == "starttls" else other.outbound_tls
    login = "user: agent\n    password_file: other/agent.pass"
    stopped.edit_config(f'{stopped.world.port}"', f'{port}"')
    stopped.edit_config(
        "tls: none\n    # user", f"tls: {tls}\n    {login}\n    ca_file: certs/ca.crt\n    # user"
    )
    untrusted = stopped.command("check", "--connect")
    assert untrusted.returncode == 1 and "its certificate is not trusted" in untrusted.stdout

    stopped.edit_config("ca_file: ", "tls_name: example.net\n    ca_file: other/")
    assert "hostname mismatch" in stopped.command("check", "--connect").stdout
    stopped.edit_config("example.net", "gateway.shop.example")
    assert stopped.start().send(compose(AGENT, STAFF, "Hop", "Through two"))[0] == 250
    assert other.world.mail[0].body() == "Through two\n"


def test_lmtp_and_several_agents(stopped, other):
    stopped.agent.lmtp = True
    stopped.edit_config("# protocol: lmtp", "protocol: lmtp")
    stopped.edit_config(
        "agents:\n",
        "agents:\n  sales:\n    addresses: sales@shop.example\n    password_file: agent.pass\n"
        f'    next_hop: {{address: "127.0.0.1:{other.agent.port}", tls: none}}\n',
    )
    to = f"{AGENT}, support+a@shop.example, sales@shop.example"
    assert stopped.start().arrive(compose("dana@example.com", to, "All", "Hello"))[0] == 250
    assert stopped.agent.mail[0].recipients == [AGENT, "support+a@shop.example"]
    assert other.agent.mail[0].recipients == ["sales@shop.example"]

    only_for_support = reply_to(stopped.ask("eli@example.org"), "Hi")
    only_for_support.replace_header("From", "sales@shop.example")
    assert stopped.send(only_for_support, login="sales")[0] == 550


def test_next_hop_connections_are_reused(stage):
    for _ in range(5):
        stage.ask()
    assert stage.agent.connections == 1


def test_a_next_hop_connection_takes_a_hundred_messages(stage):
    for number in range(101):
        assert stage.agent.connections == min(number, 1)
        stage.ask(f"customer{number}@example.com")
    assert stage.agent.connections == 2 and len(stage.agent.mail) == 101


def test_many_clients_at_once(stage):
    mails = [compose(f"c{n}@example.com", AGENT, "Parcel", f"Number {n}") for n in range(60)]
    with ThreadPoolExecutor(20) as pool:
        assert {code for code, _ in pool.map(stage.arrive, mails)} == {250}
    assert len({mail.sender for mail in stage.agent.mail}) == 60


def test_a_client_past_the_limit_waits_until_an_idle_one_times_out(stopped):
    stopped.edit_config("inbound:\n", "inbound:\n  limits: {connections: 1, command_timeout: 1s}\n")
    with socket.create_connection(("127.0.0.1", stopped.start().inbound)) as idle:
        lines = idle.makefile("rb")
        assert lines.readline().startswith(b"220")
        stopped.ask()
        idle.setblocking(False)
        assert lines.readline().startswith(b"421 4.4.2")


def test_a_next_hop_that_stalls_defers(stopped):
    stopped.edit_config("# protocol: lmtp", "timeout: 1s")
    go_on = threading.Event()
    stopped.agent.answer = lambda: go_on.wait() and None
    assert stopped.start().arrive(compose("dana@example.com", AGENT, "Hi", "Hi"))[0] == 451
    go_on.set()


def test_stopping_finishes_the_message_under_way(stage):
    idle = smtplib.SMTP("127.0.0.1", stage.inbound)

    def stop_then_take():
        stage.process.terminate()
        return "250 taken" if idle.getreply()[0] == 421 else None

    stage.agent.answer = stop_then_take
    stage.ask()
    assert stage.process.wait(60) == 0


def test_sighup_takes_a_good_policy_and_keeps_it_over_a_bad_one(stage):
    policy = stage.folder / "policy.yaml"
    policy.write_text("version: test-2\ninbound: {labels: none}")
    reload(stage, "reloaded policy test-2")
    policy.write_text("version: test-3\ninbound: {label: plain}")
    reload(stage, "the old policy stays: ")
    assert stage.ask().body() == "Where is my parcel?\n"


def test_sighup_takes_a_good_certificate_and_keeps_it_over_a_bad_one(stage, other):
    shutil.copytree(other.folder / "certs", stage.folder / "certs", dirs_exist_ok=True)
    reload(stage, "reloaded")
    (stage.folder / "certs/gateway.key").write_text("not a key")
    reload(stage, "the old certificate stays: ")
    smtplib.SMTP_SSL("localhost", stage.outbound_tls, context=other.tls).quit()
    with pytest.raises(ssl.SSLCertVerificationError):
        smtplib.SMTP_SSL("localhost", stage.outbound_tls, context=stage.tls)
