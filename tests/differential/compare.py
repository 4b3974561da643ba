"""Compares what the gateway gives the agent with what Chromium draws, on random documents."""

import argparse
import hashlib
import json
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from chromium import Chromium
from generate import Generator
from layouts import LayoutGenerator
from stage import AGENT, Stage, compose
from traps import traps
from vocabulary import Properties, ask_for_properties

Labels = tuple[list[str], list[str]]

POLICY = "version: differential\nlimits: {inbound: {correspondent: none}}"
PROPERTY_LIST = Path(__file__).parent.parent / "unit/html/properties.txt"


class Oracle:
    """Chromium is slow, so its answers are kept for as long as it and the code that asks stay."""

    def __init__(self, cache: Path) -> None:
        self.browser = Chromium()
        self.cache = cache
        lines = cache.read_text().splitlines() if cache.exists() else []
        self.known = dict(json.loads(line) for line in lines)
        self.version = self.browser.call("Browser.getVersion")["product"]

    def key(self, asker: str, question: str) -> str:
        code = Path(__file__).with_name(asker).read_text()
        return hashlib.sha256((self.version + code + question).encode()).hexdigest()

    def keep(self, key: str, answer: object) -> None:
        self.known[key] = answer
        with self.cache.open("a") as file:
            print(json.dumps([key, answer]), file=file)

    def properties(self) -> Properties:
        if (key := self.key("vocabulary.py", "")) not in self.known:
            self.keep(key, ask_for_properties(self.browser))
        return dict(self.known[key])

    def give_up(self, html: str, error: TimeoutError) -> None:
        print(f"{error}, so this page is left out:\n{html}\n")
        self.browser.close()
        self.browser = Chromium()

    def traps(self, html: str, words: set[str]) -> list[tuple[str, str]]:
        try:
            return list(traps(self.browser, html, words))
        except TimeoutError as error:
            self.give_up(html, error)
            return []

    def labels(self, html: str) -> Labels:
        if (key := self.key("chromium.py", html)) not in self.known:
            try:
                self.keep(key, self.browser.label(html))
            except TimeoutError as error:
                self.give_up(html, error)
                return [], []
        visible, hidden = self.known[key]
        return visible, hidden


def words_read(stage: Stage, html: str) -> set[str]:
    stage.agent.mail.clear()
    stage.arrive(compose("dana@example.com", AGENT, "Page", html, "html"))
    if not stage.agent.mail:
        raise RuntimeError(f"this page was not delivered:\n{html}")
    return {word for mail in stage.agent.mail for word in re.findall("zq[a-z]{3}", mail.body())}


@contextmanager
def gateway(program: Path) -> Iterator[Stage]:
    with tempfile.TemporaryDirectory() as folder:
        stage = Stage(program, Path(folder), POLICY)
        try:
            stage.start()
            yield stage
        finally:
            stage.close()


def count_leaks(program: Path, oracle: Oracle, documents: dict[int, str], show: str) -> int:
    labels = {seed: oracle.labels(html) for seed, html in documents.items()}
    totals = dict.fromkeys(["visible", "hidden", "lost", "leaked"], 0)
    with gateway(program) as stage:
        for seed, (visible, hidden) in labels.items():
            read = words_read(stage, documents[seed])
            found = {
                "visible": set(visible),
                "hidden": set(hidden),
                "lost": set(visible) - read,
                "leaked": set(hidden) & read,
            }
            for name, words in found.items():
                totals[name] += len(words)
            if found.get(show):
                print(f"seed {seed} {show} {sorted(found[show])}\n{documents[seed]}\n")
    for fault, among in (("leaked", "hidden"), ("lost", "visible")):
        share = totals[fault] / max(1, totals[among])
        print(f"{fault}: {totals[fault]} of {totals[among]} {among} words ({share:.2%})")
    return totals["leaked"]


def count_trapped(program: Path, oracle: Oracle, documents: dict[int, str]) -> int:
    tried = leaking = 0
    with gateway(program) as stage:
        for seed, html in documents.items():
            for word, page in oracle.traps(html, words_read(stage, html)):
                tried += 1
                if word in words_read(stage, page) and word in oracle.labels(page)[1]:
                    print(f"seed {seed} leaked {word}\n{page}\n")
                    leaking += 1
                    break
    print(f"{tried} traps: {leaking} of {len(documents)} documents leak")
    return leaking


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run differential", description=__doc__)
    parser.add_argument("program", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=2000, help="how many documents")
    parser.add_argument("--show", choices=["leaked", "lost"], help="print those documents")
    parser.add_argument("--layouts", action="store_true", help="use only layout and paint")
    parser.add_argument("--traps", action="store_true", help="hide each word where it lies")
    arguments = parser.parse_args()
    generator = LayoutGenerator if arguments.layouts else Generator
    oracle = Oracle(arguments.program.with_name("chromium-labels.jsonl"))
    try:
        properties = oracle.properties()
        seeds = range(arguments.first, arguments.first + arguments.count)
        documents = {seed: generator(seed, properties).document() for seed in seeds}
        if arguments.traps:
            leaks = count_trapped(arguments.program, oracle, documents)
        else:
            leaks = count_leaks(arguments.program, oracle, documents, arguments.show)
    finally:
        oracle.browser.close()

    used = {name for html in documents.values() for name in re.findall(r"[;{\"]([a-z-]+):", html)}
    print(f"{oracle.version}: {len(used & set(properties))} of {len(properties)} properties used")
    # A unit test checks that each property on that list has a class.
    if new := sorted(set(properties) - set(PROPERTY_LIST.read_text().split())):
        print(f"not in {PROPERTY_LIST.name}: {' '.join(new)}")
    sys.exit(bool(new or leaks))


if __name__ == "__main__":
    main()
