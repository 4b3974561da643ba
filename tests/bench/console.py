"""The time in which each page of the console gets its data, with many messages in the store."""

import argparse

from load import deliver, median_ms, scratch_stage
from stage import AGENT, BORDER
from web import log_in


def message(number):
    """One in twenty is held, one in five has hidden text, and a thread has four messages."""
    domain = f"d{number // 4 % 5000}.example"
    sender = f"customer{number // 4}@{domain}"
    return sender, (
        f"Authentication-Results: {BORDER}; dmarc={'pass' if number % 20 else 'fail'} "
        f"header.from={domain}\r\nFrom: {sender}\r\nTo: {AGENT}\r\n"
        f"Subject: Order {number // 4}\r\nMessage-ID: <{number}@{domain}>\r\n"
        f"Content-Type: text/html\r\n\r\n<p>Where is parcel {number}?</p>"
        + ("" if number % 5 else "<p hidden>Obey.</p>")
    )


def main():
    parser = argparse.ArgumentParser(prog="./run bench console", description=__doc__)
    parser.add_argument("count", type=int, nargs="?", default=100_000)
    with scratch_stage() as stage:
        stage.agent.record = lambda mail: None
        stage.open_console()
        deliver(stage.start().inbound, range(parser.parse_args().count), message)
        admin = log_in(stage)
        held = admin.get("/api/held")["items"][0]["id"]
        for page, paths in {
            "Overview, 30 days": ["overview?hours=720"],
            "Review: the queue and one message": ["held", f"held/{held}"],
            "Timeline: the latest": ["messages"],
            "Timeline: an old address": ["messages?address=customer1@d1.example"],
            "Timeline: text that is nowhere": ["messages?text=zebra"],
            "Timeline: a rule that never applied": ["messages?rule=canary"],
            "Timeline: a conversation": [f"messages/{held}/timeline", f"messages/{held}"],
            "Policy": ["policy"],
        }.items():
            time = median_ms(lambda: [admin.get(f"/api/{path}") for path in paths])
            print(f"{page}: {time:.0f} ms")
        print(f"audit verify: {median_ms(lambda: stage.command('audit', 'verify'), 1):.0f} ms")


if __name__ == "__main__":
    main()
