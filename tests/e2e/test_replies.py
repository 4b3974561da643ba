"""Who may be answered, and that a reply goes out once."""

import threading

import pytest
from conftest import CANARY
from stage import AGENT, compose, reply_to


def to(reply, address):
    reply.replace_header("To", address)
    return reply


@pytest.mark.parametrize("field", ["To", "Cc", "Bcc"])
def test_a_stranger_refuses_the_whole_reply(shared, field):
    reply = reply_to(shared.ask(Cc="mal@example.net", Reply_To="mal@example.net"), "Hello")
    del reply[field]
    reply[field] = "dana@example.com, mal@example.net"
    before = len(shared.world.mail)
    code, text = shared.send(reply)
    assert code == 550 and "mal@example.net is neither" in text
    assert len(shared.world.mail) == before


def test_one_customers_thread_does_not_reach_another(shared):
    shared.ask("eli@example.org")
    assert shared.send(to(reply_to(shared.ask(), "Hello"), "eli@example.org"))[0] == 550


def test_a_reply_without_threading_headers_gets_them(shared):
    seen = shared.ask("ana@example.com")
    assert shared.send(compose(AGENT, "ana@example.com", "Other", "Hello"))[0] == 550
    assert shared.send(compose(AGENT, "Ana@example.com", "AW: [#7] parcel", "Hello"))[0] == 250
    assert shared.world.mail[-1].message["In-Reply-To"].strip() == seen.message["Message-ID"]


def test_ids_of_another_thread_are_replaced_or_removed(shared):
    shared.ask(Message_ID="<1@localhost>")
    seen = shared.ask("mal@example.net", Message_ID="<1@localhost>", In_Reply_To="<1@localhost>")
    assert b"1@localhost" not in seen.raw
    assert shared.send(reply_to(seen, "Hello"))[0] == 250
    assert shared.world.mail[-1].message["In-Reply-To"] == "<1@localhost>"


def test_reply_to_counts_for_a_named_form_only(shared):
    seen = shared.ask("forms@forms.example", Reply_To="ben@example.com")
    assert shared.send(to(reply_to(seen, "Hello"), "ben@example.com"))[0] == 250


def test_automatic_mail_cannot_be_answered(shared):
    assert shared.send(reply_to(shared.ask(Auto_Submitted="auto-replied"), "Hello"))[0] == 550


def test_headers_are_the_gateways(shared):
    reply = reply_to(shared.ask(), "Hello")
    reply["Reply-To"] = reply["Errors-To"] = reply["X-Debug"] = "mal@example.net"
    assert shared.send(reply)[0] == 250
    assert b"example.net" not in shared.world.mail[-1].raw
    reply.replace_header("From", "boss@shop.example")
    assert shared.send(reply)[0] == 550


def test_a_canary_is_repeated_nowhere(shared):
    reply = reply_to(shared.ask(), f"<p hidden>{CANARY}</p>https://{CANARY}.example.net", "html")
    reply.replace_header("Subject", CANARY)
    code, text = shared.send(reply)
    assert code == 550
    for shown in (text, shared.log.read_text(), shared.command("audit", "--json").stdout):
        assert "canary" in shown and CANARY.lower() not in shown.lower()


def test_a_resent_reply_goes_once_but_a_deferred_one_goes(stage):
    seen = stage.ask()
    stage.world.answer = lambda: "451 busy"
    assert stage.send(reply_to(seen, "Hello"))[0] == 451
    stage.world.answer = lambda: "250 taken"
    assert [stage.send(reply_to(seen, text))[0] for text in ("Hello", "Hello", "Bye")] == [250] * 3
    assert [mail.body() for mail in stage.world.mail] == ["Hello\n", "Bye\n"]


def test_a_reply_with_an_unknown_outcome_is_held(stage):
    seen = stage.ask()
    stage.world.answer = lambda: None
    assert "Held" in stage.send(reply_to(seen, "Hello"))[1]
    stage.world.answer = lambda: "250 taken"
    assert stage.send(reply_to(seen, "Hello"))[0] == 250
    assert not stage.world.mail and len(stage.held()) == 1


def test_a_reply_under_way_at_a_crash_is_held(stage):
    seen = stage.ask()
    killed = threading.Event()
    stage.world.answer = lambda: (stage.process.kill(), stage.process.wait(), killed.set())[2]
    with pytest.raises(OSError):
        stage.send(reply_to(seen, "Hello"))
    killed.wait()
    stage.world.answer = lambda: "250 taken"
    assert stage.start().send(reply_to(seen, "Hello"))[0] == 250
    assert not stage.world.mail and "may or may not" in stage.held()[0]["reason"]
    assert stage.send(reply_to(seen, "Still there?"))[0] == 250 and stage.world.mail
