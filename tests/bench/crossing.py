"""The time of a reply, whose words are all looked up, as the store of fingerprints grows."""

import argparse
import random
import smtplib

from conftest import POLICY
from load import deliver, head_from, median_ms, scratch_stage
from stage import AGENT

WORDS = [f"w{number}x" for number in range(5000)]


def text_of(seed, count):
    chance = random.Random(seed)
    return "\r\n".join(" ".join(chance.choices(WORDS, k=10)) for _ in range(count // 10))


def message(number):
    sender = f"customer{number}@example.com"
    return sender, f"{head_from(sender)}\r\n{text_of(number, 60)}"


def main():
    parser = argparse.ArgumentParser(prog="./run bench crossing", description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*", default=[10_000, 100_000])
    with scratch_stage(POLICY + "limits: {outbound: {thread: none, correspondent: none}}") as stage:
        stage.agent.record = stage.world.record = lambda mail: None
        stage.start()
        stored, seeds = 0, iter(range(10**9, 2 * 10**9))
        for size in parser.parse_args().sizes:
            deliver(stage.inbound, range(stored, size), message)
            stored = size
            with smtplib.SMTP("127.0.0.1", stage.outbound) as client:
                client.login("agent", stage.password)

                def reply():
                    # The last line is another customer's, so it is held and nothing is added.
                    text = text_of(next(seeds), 300) + "\r\n" + text_of(1, 10)
                    head = f"From: {AGENT}\r\nTo: customer0@example.com\r\nSubject: Re: Hi\r\n\r\n"
                    client.mail(AGENT)
                    client.rcpt("customer0@example.com")
                    assert b"crossing" in client.data(head + text)[1]

                time = median_ms(reply, 201)
            megabytes = (stage.folder / "state/postern.db").stat().st_size >> 20
            print(f"{size:,} messages ({megabytes} MB): {time:.1f} ms for a reply of 300 words")


if __name__ == "__main__":
    main()
