"""Compares what the gateway gives the agent with what Chromium draws, on random documents."""

import argparse
import hashlib
import json
import re
import tempfile
from pathlib import Path

from chromium import Chromium
from generate import Generator
from stage import AGENT, Stage, compose

Labels = tuple[list[str], list[str]]


def labels_of(documents: list[str], cache: Path) -> list[Labels]:
    """Chromium is slow, so its answers are kept for as long as the code that asks is the same."""
    asking = Path(__file__).with_name("chromium.py").read_text()
    known = json.loads(cache.read_text()) if cache.exists() else {}
    keys = [hashlib.sha256((asking + html).encode()).hexdigest() for html in documents]
    if missing := {key: html for key, html in zip(keys, documents) if key not in known}:
        browser = Chromium()
        try:
            for key, html in missing.items():
                known[key] = browser.label(html)
        finally:
            cache.write_text(json.dumps(known))
            browser.close()
    return [known[key] for key in keys]


def words_read(stage: Stage, html: str) -> set[str]:
    stage.agent.mail.clear()
    stage.arrive(compose("dana@example.com", AGENT, "Page", html, "html"))
    return {word for mail in stage.agent.mail for word in re.findall("zq[a-z]{3}", mail.body())}


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run differential", description=__doc__)
    parser.add_argument("program", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=2000, help="how many documents")
    parser.add_argument("--show", choices=["leaked", "lost"], help="print those documents")
    arguments = parser.parse_args()
    seeds = range(arguments.first, arguments.first + arguments.count)
    documents = [Generator(seed).document() for seed in seeds]
    labels = labels_of(documents, arguments.program.with_name("chromium-labels.json"))

    totals = dict.fromkeys(["visible", "hidden", "lost", "leaked"], 0)
    with tempfile.TemporaryDirectory() as folder:
        stage = Stage(arguments.program, Path(folder), "version: differential")
        try:
            stage.start()
            for seed, html, (visible, hidden) in zip(seeds, documents, labels):
                read = words_read(stage, html)
                found = {
                    "visible": set(visible),
                    "hidden": set(hidden),
                    "lost": set(visible) - read,
                    "leaked": set(hidden) & read,
                }
                for name, words in found.items():
                    totals[name] += len(words)
                if found.get(arguments.show):
                    print(f"seed {seed} {arguments.show} {sorted(found[arguments.show])}\n{html}\n")
        finally:
            stage.close()
    for fault, among in (("leaked", "hidden"), ("lost", "visible")):
        share = totals[fault] / max(1, totals[among])
        print(f"{fault}: {totals[fault]} of {totals[among]} {among} words ({share:.2%})")


if __name__ == "__main__":
    main()
