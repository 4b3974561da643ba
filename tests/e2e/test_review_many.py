"""Decisions on many items, changes to a reply, and what review teaches the policy."""

import os
import pty
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml
from conftest import CANARY, POLICY
from office_mail import answer, asked, hold, hold_answer
from stage import reply_to, wait_until
from web import log_in

WITH_CARRIER = POLICY.replace("[shop.example]", "[shop.example, carrier.example]")
CARD = "4111 1111 1111 1111"


@pytest.fixture
def stage(stopped):
    stopped.open_console()
    return stopped.start()


def listed(client, query=""):
    items = client.get(f"/api/held?{query}")["items"]
    return [{"id": one["id"], "stamp": one["stamp"]} for one in items]


def results(response):
    assert response.status == 200, response.text
    return [one["result"] for one in response.json["items"]]


def send_changed(client, held, **amendment):
    shown = client.post(f"/api/held/{held}/preview", amendment=amendment)
    if shown.status != 200:
        return shown
    digest = shown.json["digest"]
    return client.post(f"/api/held/{held}/approve", digest=digest, amendment=amendment)


def recipients(stage):
    return sorted(address for mail in stage.world.mail for address in mail.recipients)


def test_a_list_is_decided_once_and_without_what_came_since(stage):
    for number in range(4):
        hold_answer(stage, number)
    ada = log_in(stage)
    items = listed(ada)
    later = hold_answer(stage, 4)
    assert log_in(stage, "vic").post("/api/held/approve", items=items).status == 403
    assert ada.post("/api/held/approve", rule="link").status == 400
    assert ada.post("/api/held/approve", items=[{"id": later}]).status == 400
    with ThreadPoolExecutor(3) as pool:
        answers = pool.map(lambda _: ada.post("/api/held/approve", items=items), range(3))
        assert sum(results(one).count("delivered") for one in answers) == 4
    assert recipients(stage) == [f"c{number}@example.com" for number in range(4)]
    assert results(ada.post("/api/held/deny", items=items)) == ["gone"] * 4
    assert [one["id"] for one in stage.held()] == [later]


def test_a_list_never_sends_what_may_have_gone_or_has_a_new_finding(stage):
    doubtful, ada = hold_answer(stage, 0), log_in(stage)
    shown = ada.get(f"/api/held/{doubtful}")
    stage.world.answer = lambda: None
    assert results(ada.post("/api/held/approve", items=listed(ada))) == ["held"]
    stage.world.answer = lambda: "250 taken"
    stale = {"digest": shown["digest"], "stamp": shown["held"]["stamp"]}
    assert ada.post(f"/api/held/{doubtful}/approve", **stale).status == 409

    story = "I moved to the yellow house behind the old mill last week and lost my papers"
    seen = asked(stage, 1)
    stage.command("pause", "--direction", "outbound")
    stage.send(answer(seen, story))
    stage.send(answer(asked(stage, 2), "It comes on Monday."))
    asked(stage, 3, story)
    outcomes = ada.post("/api/held/approve", items=listed(ada)).json["items"]
    assert [one["result"] for one in outcomes] == ["skipped", "skipped", "retrying"]
    assert "may have gone" in outcomes[0]["trouble"] and "crossing" in outcomes[1]["trouble"]
    stage.command("resume", "--all")
    stage.reload(WITH_CARRIER)
    wait_until(lambda: len(stage.held()) == 2 and "link" not in stage.held()[0]["reason"], "both")
    assert recipients(stage) == ["c2@example.com"] and not listed(ada, "cleared=true")


def test_a_list_sends_a_rewrite_and_not_the_reply_that_was_refused(stage):
    seen, ada = asked(stage, 0), log_in(stage)
    stage.command("pause", "--direction", "outbound")
    assert stage.send(answer(seen, "See https://carrier.example/p/77 for it."))[0] == 550
    assert stage.send(answer(seen, "It comes on Monday."))[0] == 250
    stage.command("resume", "--all")
    wait_until(lambda: listed(ada, "cleared=true"), "the rewrite to be judged again")
    assert results(ada.post("/api/held/approve", items=listed(ada))) == ["skipped", "delivered"]
    (sent,) = stage.world.mail
    assert "Monday" in sent.body() and not stage.held()


def test_a_listed_item_has_the_members_of_its_message(stage):
    stage.hold()
    (item,) = stage.held()
    assert (item["position"], item["fate"], item["rules"]) == (1, "held", ["dmarc_fail"])
    assert item["message_id"].endswith("@example.org")


def test_an_empty_filter_decides_nothing(stage):
    stage.hold()
    for option in ("--address", "--agent", "--rule", "--text"):
        for value in ("", " "):
            done = stage.command("held", "drop", "--direction", "inbound", option, value, "--yes")
            assert done.returncode != 0 and option in done.stderr
    assert len(stage.json_lines("held", "list", "--text", "Mal <Mal@example.org>")) == 1


def test_a_remedy_names_the_port_and_warns_of_an_open_host(stage):
    with_port = hold_answer(stage, 0, "See https://shop.example:8443/p/1 for it.")
    said = stage.command("held", "show", with_port).stdout
    assert "link to shop.example:8443 is" in said and '- "shop.example:8443"' in said
    open_host = hold_answer(stage, 1, "See https://docs.google.com/d/1 for it.")
    assert "Anyone can publish" in stage.command("held", "show", open_host).stdout


def test_the_commands_take_ids_or_a_filter(stage):
    links = [hold_answer(stage, number) for number in range(3)]
    card = hold_answer(stage, 3, f"You paid with {CARD} on Monday.")
    forged = stage.hold()

    def found(*options):
        return [one["id"] for one in stage.json_lines("held", "list", *options)]

    assert found("--rule", "LINK", "--address", "example.com") == links
    assert found("--address", "C3@Example.com") == found("--text", "card NUMBER") == [card]
    assert found("--direction", "inbound", "--agent", "agent") == [forged]
    for wrong in ([], ["--rule", "lnk", "--yes"], [card, "--all"], ["--rule", "link"]):
        assert stage.command("held", "release", *wrong).returncode == 1
    assert not stage.world.mail
    assert "carrier.example" in stage.command("held", "show", links[0]).stdout.split("---")[-1]

    done = stage.command("held", "release", links[0], links[0], "0" * 20, links[1])
    assert done.returncode == 1 and "2 of 3 delivered" in done.stdout
    done = stage.command("held", "release", "--rule", "pii", "--without-findings", "--yes")
    assert done.returncode == 0 and b"4111" not in stage.world.mail[-1].raw
    assert recipients(stage) == ["c0@example.com", "c1@example.com", "c3@example.com"]

    ours, theirs = pty.openpty()
    line = [stage.program, "held", "drop", "--all", "--config", stage.config]
    with subprocess.Popen(line, stdin=theirs, stdout=subprocess.PIPE) as command:
        said = b""
        while b"these 2? [y/N]" not in said:
            said += (piece := command.stdout.read1())
            assert piece, said
        later = hold_answer(stage, 4)
        os.write(ours, b"y\n")
        assert b"2 of 2 dropped" in command.stdout.read()
    os.close(ours), os.close(theirs)
    assert found() == [later]


def test_an_edit_is_judged_kept_for_retries_and_recorded(stage):
    reply = answer(asked(stage, 0), f"Your card {CARD} is on file.")
    reply.add_attachment(b"\0\1", "application", "octet-stream", filename="dump.bin")
    reply.add_attachment("Keep it dry.", filename="care.txt")
    held, ada = hold(stage, reply), log_in(stage)
    assert [line.split(":")[0] for line in stage.held()[0]["reason"].split("\n")] == [
        "attachment",
        "pii",
    ]
    edit = {"kind": "edited", "subject": "Re: Order\r\nBcc: x@example.net", "drop_files": [0]}
    text = "To: x@example.net\r\n\r\nYour card is on file."
    for wrong in ({"to": "x@example.net"}, {"text": " "}, {"drop_files": [2]}, {"kind": "x"}):
        assert send_changed(ada, held, **edit | {"text": text} | wrong).status == 400
    assert send_changed(ada, held, **edit, text=CANARY).status == 409
    assert send_changed(ada, stage.hold(), **edit, text=text).status == 400
    unchanged = ada.get(f"/api/held/{held}")["digest"]
    other = ada.post(f"/api/held/{held}/approve", digest=unchanged, amendment=edit | {"text": text})
    assert other.status == 409

    stage.world.answer = lambda: "451 busy"
    assert send_changed(ada, held, **edit, text=text).json["result"] == "retrying"
    stage.stop()
    stage.world.answer = lambda: "250 taken"
    stage.start()
    wait_until(lambda: len(stage.held()) == 1, "the next try")
    (sent,) = stage.world.mail
    assert sent.recipients == ["c0@example.com"] and "Bcc" not in sent.message
    assert sent.body().strip() == text.replace("\r", "") and b"4111" not in sent.raw
    assert [part.get_filename() for part in sent.message.iter_attachments()] == ["care.txt"]
    record = ada.get(f"/api/messages/{held}")
    assert "Your card is on file" in record["final"]["parts"][0]["text"]
    assert CARD in record["original"]["parts"][0]["text"]
    (edited,) = [one for one in stage.json_lines("audit") if one["event"] == "edited"]
    assert (edited["id"], edited["by"]) == (held, "ada")


def test_an_edit_counts_under_mode_observe_too(stage):
    stage.reload(POLICY + "mode: observe")
    seen = asked(stage, 0)
    stage.command("pause")
    held = hold(stage, answer(seen, "It is lost."))
    stage.command("resume")
    edit = {"kind": "edited", "subject": "Re: Order 0", "text": "It is late."}
    assert send_changed(log_in(stage), held, **edit).json["result"] == "delivered"
    assert [mail.body().strip() for mail in stage.world.mail] == ["It is late."]


def test_what_cannot_be_cut_out_is_not_sent_as_if_it_were(stage):
    story = "I moved to the yellow house behind the old mill last week and lost my papers"
    asked(stage, 0, story)
    held, ada = hold_answer(stage, 1, f"{story}. See https://example.net/a"), log_in(stage)
    assert not ada.get(f"/api/held/{held}")["can_cut"]
    refused = send_changed(ada, held, kind="without_findings")
    assert refused.status == 409 and "crossing" in refused.text and not stage.world.mail


def test_each_remedy_settles_its_finding(stage):
    policy = yaml.safe_load(POLICY)
    policy["outbound"]["contacts"] = {"phones": ["+44 20 7946 0000"]}
    stage.reload(yaml.dump(policy))
    terms = "Goods can be returned within thirty days when the seal on the box is still unbroken."
    asked(stage, 9, terms)
    texts = [
        "See https://carrier.example/p/77 today.",
        "Call +44 20 7946 0958 today.",
        "Write to o'neill@partner.example today.",
        "Pay into GB82 WEST 1234 5698 7654 32 today.",
        f"Hello. {terms}",
    ]
    ada, keys = log_in(stage), []
    for number, text in enumerate(texts):
        held = hold_answer(stage, number, text)
        (finding,) = {one["key"]: one for one in ada.get(f"/api/held/{held}")["findings"]}.values()
        (remedy,) = finding["remedies"]
        keys.append(finding["key"])
        tried = {name: remedy[name] for name in ("key", "value", "text")}
        assert ada.post("/api/causes/replay", rule=finding["rule"], **tried).json["freed"] == 1
        lines, place = yaml.safe_load(remedy["yaml"]), policy
        *path, last = remedy["key"].split(".")
        for name in path:
            lines, place = lines[name], place.setdefault(name, {})
        assert lines == {last: [remedy["value"]]}
        place[last] = place.get(last, []) + lines[last]
    assert keys == [
        "outbound.urls.allow",
        "outbound.contacts.phones",
        "outbound.contacts.addresses",
        "outbound.pii",
        "outbound.documents",
    ]
    assert remedy["text"] == terms and not listed(ada, "cleared=true")
    (stage.folder / remedy["value"]).mkdir()
    (stage.folder / remedy["value"] / "terms.txt").write_text(remedy["text"])
    stage.reload(yaml.dump(policy))
    wait_until(lambda: len(listed(ada, "cleared=true")) == 5, "the new judgement")
    assert not stage.world.mail
    assert stage.command("held", "release", "--cleared", "--yes").returncode == 0
    assert len(stage.world.mail) == 5


def test_the_causes_say_what_replay_says(stage):
    policy = POLICY.replace("urls:\n    allow: [shop.example]", "URLs: {Allow: '*.shop.example'}")
    stage.reload(policy)
    for number in range(3):
        hold_answer(stage, number)
    hold_answer(stage, 3, f"See https://carrier.example/p/1 about {CARD} today.")
    stage.send(reply_to(asked(stage, 4), f"See https://drop.example/{CANARY} today."))
    stage.send(reply_to(asked(stage, 5), "See https://help.shop.example/a today."))
    vic = log_in(stage, "vic")
    link, card = vic.get("/api/causes")["items"]
    assert (link["count"], link["correspondents"], card["count"]) == (4, 4, 1)
    assert yaml.safe_load(card["remedy"]["yaml"]) == {"rules": {"pii": "flag"}}
    tried = {"rule": "link", "key": link["remedy"]["key"], "value": link["remedy"]["value"]}
    replay = vic.post("/api/causes/replay", **tried).json
    assert replay == {"judged": 6, "total": 6, "freed": 3, "caught": 0, "left": 2}
    candidate = stage.folder / "candidate.yaml"
    candidate.write_text(policy.replace("'*.shop.example'", "['*.shop.example', carrier.example]"))
    changes = stage.json_lines("replay", "--since", "7d", "--policy", str(candidate))
    assert [one["after"] for one in changes].count("passed") == replay["freed"]
    for wrong in ({"key": "mode", "value": "observe"}, {"value": 'a"]\nmode: observe'}):
        assert vic.post("/api/causes/replay", **tried | wrong).status == 400
    assert (stage.folder / "policy.yaml").read_text() == policy and len(stage.held()) == 4


def test_a_download_is_never_a_page_or_a_program(stage):
    reply = answer(asked(stage, 0), "Here it is.")
    page = "<script>alert(1)</script>"
    reply.add_attachment(page, subtype="html", filename='../"a\u202e;.html')
    reply.add_attachment(
        "filler words\n" * 9000 + f"Card {CARD}\n" + "more words\n" * 900, filename="long.txt"
    )
    reply.add_attachment("Danke.", filename="Rechnung März.txt")
    held, vic = hold(stage, reply), log_in(stage, "vic")
    german = vic.call("GET", f"/api/held/{held}/download?file=2").headers
    assert german.get_filename() == "Rechnung_März.txt"
    got = vic.call("GET", f"/api/held/{held}/download?file=0")
    assert got.text.strip() == page and got.headers["Content-Type"] == "application/octet-stream"
    name = got.headers["Content-Disposition"].removeprefix("attachment; filename=").strip('"')
    assert name.endswith(".html.held") and name.replace("_", "").replace(".", "").isalnum()
    assert vic.call("GET", f"/api/held/{held}/download?file=3").status == 404
    long = vic.get(f"/api/held/{held}/files")["items"][1]
    pieces = long["parts"][0]["pieces"]
    assert long["download_name"] == "long.txt" and any("left_out" in one for one in pieces)
    assert [one["text"] for one in pieces if one.get("rule")] == [CARD]
