"""Asks headless Chromium which words of a page it draws, over the DevTools protocol."""

import base64
import io
import json
import os
import select
import signal
import subprocess
import tempfile
import time
from typing import Any

from PIL import Image, ImageChops

WIDTH, HEIGHT = 1024, 768
PATIENCE = 20  # seconds

# Between these limits a word is faint or small, and either answer is right.
READABLE_CONTRAST, READABLE_HEIGHT = 1.6, 8
UNREADABLE_CONTRAST, UNREADABLE_HEIGHT = 1.1, 4

# A person scrolls sideways only where text leads them: in a box this wide, and over such a gap.
SCROLLABLE, WIDEST_GAP = 200, 300

# Puts the words into rounds, so that none touches another of its round. `edge` is where the box
# that a word can be scrolled in ends.
FIND_WORDS = (
    """
var found = [];
for (const node of (function* below(parent) {
  for (const child of parent.childNodes) child.nodeType == 3 ? yield child : yield* below(child);
})(document.documentElement)) {
  for (const {0: word, index} of node.data.matchAll(/\\S+/g)) {
    const range = document.createRange();
    range.setStart(node, index);
    range.setEnd(node, index + word.length);
    const {x, y, width, height} = range.getBoundingClientRect();
    const touching = found.filter(({word, box}) => word.startsWith("zq") &&
      box[0] < x + width && x < box[2] && box[1] + 2 < y + height && y + 2 < box[3]);
    let round = 0, edge = innerWidth;
    while (touching.some((other) => other.round == round)) round++;
    for (let outer = node.parentElement; outer; outer = outer.parentElement) {
      if (outer.clientWidth >= %d && /auto|scroll/.test(getComputedStyle(outer).overflowX))
        edge = Math.min(edge, outer.getBoundingClientRect().left + outer.clientWidth);
    }
    found.push({word, range, round, edge, box: [x, y, x + width, y + height]});
  }
}
CSS.highlights.clear();
document.adoptedStyleSheets = [new CSSStyleSheet()];
document.adoptedStyleSheets[0].insertRule(
  "::highlight(gone) { color: transparent; -webkit-text-fill-color: transparent }");
found.map(({word, round, edge, box}) => ({word, round, edge, box}))
"""
    % SCROLLABLE
)
ERASE = (
    "void CSS.highlights.set('gone',"
    " new Highlight(...found.filter((one) => one.round == %d).map((one) => one.range)))"
)


def luminance(color: tuple[int, int, int]) -> float:
    red, green, blue = (v / 3294 if v <= 10 else ((v + 14.025) / 269.025) ** 2.4 for v in color)
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05)


def contrast(drawn: Image.Image, erased: Image.Image, box: list[float]) -> float:
    inset = (box[3] - box[1]) / 4
    left, top = max(0, int(box[0]) + 1), max(0, int(box[1] + inset) + 1)
    right, bottom = min(WIDTH, int(box[2]) - 1), min(drawn.height, int(box[3] - inset))
    if left >= right or top >= bottom:
        return 1
    pair = [picture.crop((left, top, right, bottom)) for picture in (drawn, erased)]
    if ImageChops.difference(*pair).getbbox() is None:
        return 1
    ratios = (
        luminance(a) / luminance(b) for a, b in set(zip(pair[0].getdata(), pair[1].getdata()))
    )
    return max(max(ratio, 1 / ratio) for ratio in ratios)


def is_in_the_pane(box: list[float]) -> bool:
    left, top, right, bottom = box
    return right > 0 and bottom > 0 and left < WIDTH and top < HEIGHT and bottom > top


def may_be_scrolled_to(word: Any, words: list[Any]) -> bool:
    if word["box"][3] >= HEIGHT:
        return True
    reach = word["edge"]
    for left, _, right, _ in sorted(other["box"] for other in words):
        if left < reach or (reach > word["edge"] and left < reach + WIDEST_GAP):
            reach = max(reach, right + WIDEST_GAP / 2)
    return bool(word["box"][2] > word["edge"] and word["box"][0] < reach + 1)


class Chromium:
    def __init__(self) -> None:
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        flags = (
            "--single-process --disable-frame-rate-limit --disable-gpu --disable-quic "
            "--no-first-run --disable-background-networking --disable-component-update "
            "--disable-sync --disable-lcd-text --hide-scrollbars --remote-debugging-pipe"
        ).split() + [
            f"--user-data-dir={self.profile.name}",
            "--host-resolver-rules=MAP * ~NOTFOUND",
        ]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")
        # It reads commands from descriptor 3 and answers on 4.
        line = [
            "sh",
            "-c",
            'exec "$@" 3<&0 4>&1 >/dev/null 2>&1',
            "sh",
            "chromium-headless-shell",
            *flags,
        ]
        self.process = subprocess.Popen(
            line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0, start_new_session=True
        )
        self.unread = b""
        self.session: dict[str, str] = {}
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=target, flatten=True)
        self.frame = self.call("Page.getFrameTree")["frameTree"]["frame"]["id"]
        self.call("Emulation.setScriptExecutionDisabled", value=True)
        self.call(
            "Emulation.setDeviceMetricsOverride",
            width=WIDTH,
            height=HEIGHT,
            deviceScaleFactor=1,
            mobile=False,
        )

    def close(self) -> None:
        # It may hang, and Debian starts it from a script.
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self.profile.cleanup()

    def call(self, method: str, **parameters: object) -> Any:
        assert self.process.stdin and self.process.stdout
        request = {"id": 1, "method": method, "params": parameters, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        while True:
            while b"\0" not in self.unread:
                if not select.select([self.process.stdout], [], [], PATIENCE)[0]:
                    raise TimeoutError(f"Chromium does not answer {method}")
                if not (chunk := self.process.stdout.read(1 << 20)):
                    raise RuntimeError("Chromium has ended")
                self.unread += chunk
            line, _, self.unread = self.unread.partition(b"\0")
            if "id" in (answer := json.loads(line)):
                return answer["result"]

    def evaluate(self, script: str) -> Any:
        return self.call("Runtime.evaluate", expression=script, returnByValue=True)["result"].get(
            "value"
        )

    def picture(self) -> Image.Image:
        png = self.call("Page.captureScreenshot", optimizeForSpeed=True)["data"]
        return Image.open(io.BytesIO(base64.b64decode(png))).convert("RGB")

    def words(self) -> Any:
        return self.evaluate(FIND_WORDS)

    def load(self, html: str) -> None:
        # A new document each time: a reused one keeps styles that it parsed in the other mode.
        self.call("Page.navigate", url="about:blank")
        self.call("Page.setDocumentContent", frameId=self.frame, html=html)
        # Or else the pointer rests in the pane's corner, and :hover may apply.
        self.call("Input.dispatchMouseEvent", type="mouseMoved", x=-9999, y=-9999)
        # A picture changes the layout when it arrives or fails.
        for _ in range(100 if "src=" in html else 0):
            if self.evaluate("[...document.images].every((image) => image.complete)"):
                break
            time.sleep(0.01)

    def label(self, html: str) -> tuple[list[str], list[str]]:
        """The words that a person surely sees, and those that they surely do not."""
        self.load(html)
        # An <embed> changes the layout when it fails, and gives no sign of it. Words that moved
        # while they were measured were looked for in the wrong place. Those of a <marquee> never
        # come to rest.
        latest = self.words()
        for _ in range(3):
            texts = latest
            # The others are markup that an element such as <xmp> shows as text.
            words = [word for word in texts if word["word"].startswith("zq")]
            ratios = self.contrasts([word for word in words if is_in_the_pane(word["box"])])
            if (latest := self.words()) == texts:
                break
        visible, hidden = [], []
        for word in words:
            box, ratio = word["box"], ratios.get(word["word"], 1)
            if ratio >= READABLE_CONTRAST and box[3] - box[1] >= READABLE_HEIGHT:
                visible.append(word["word"])
            elif box[3] - box[1] < UNREADABLE_HEIGHT or (
                ratio < UNREADABLE_CONTRAST and not may_be_scrolled_to(word, texts)
            ):
                hidden.append(word["word"])
        return visible, hidden

    def contrasts(self, words: list[Any]) -> dict[str, float]:
        ratios = {}
        drawn = self.picture() if words else None
        for turn in sorted({word["round"] for word in words}):
            self.evaluate(ERASE % turn)
            erased = self.picture()
            for word in words:
                if drawn and word["round"] == turn:
                    ratios[word["word"]] = contrast(drawn, erased, word["box"])
        return ratios
