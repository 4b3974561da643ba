"""Hides each word of a page exactly where Chromium has put it.

A wrong bound leaks a word only if a clip or a cover happens to lie there, which is rare in a
random page. A trap puts one there, with a style rule that changes no box's size or place.
"""

import math
import re
from collections.abc import Iterator
from typing import Any

from chromium import Chromium, is_in_the_pane

# After Chromium.words(). Gives every element's selector and box, and for each word its own
# element and those that are painted over that.
FIND_BOXES = """(() => {
  const all = [document.body, ...document.body.querySelectorAll(":not(col, colgroup)")];
  const path = (one) => !one.parentElement ? ":root" :
    `${path(one.parentElement)}>:nth-child(${[...one.parentElement.children].indexOf(one) + 1})`;
  return {
    elements: all.filter((one) => one.getClientRects().length).map((one) => {
      const {left, top, right, bottom} = one.getClientRects()[0];
      return {path: path(one), box: [left, top, right, bottom]};
    }),
    owners: found.map(({range: {startContainer: {parentElement: owner}}, box}) => {
      const stack = document.elementsFromPoint((box[0] + box[2]) / 2, (box[1] + box[3]) / 2);
      const above = stack.slice(0, Math.max(0, stack.indexOf(owner))).map(path);
      return {path: path(owner), color: getComputedStyle(owner).color, above};
    }),
  };
})()"""

FAR = "-9999px"


def cover(box: list[float]) -> str:
    left, top, right, bottom = (round(side) for side in box)
    return (
        f":root::after{{all:initial;content:'';position:absolute;z-index:999;background:#888;"
        f"left:{left}px;top:{top}px;width:{right - left}px;height:{bottom - top}px}}"
    )


def clips(word: list[float], outer: list[float]) -> Iterator[str]:
    """One from each side of an ancestor, up to the word's far side."""
    depths = (word[3] - outer[1], outer[2] - word[0], outer[3] - word[1], word[2] - outer[0])
    for side, depth in enumerate(depths):
        insets = [f"{math.ceil(depth)}px" if one == side else FAR for one in range(4)]
        yield f"clip-path:inset({' '.join(insets)})"


def paint(word: list[float], other: list[float], color: str) -> str:
    """In the word's colour, on another element and as far around it as the word is."""
    reach = max(other[0] - word[0], other[1] - word[1], word[2] - other[2], word[3] - other[3])
    shadow = f"box-shadow:0 0 0 {math.ceil(reach)}px {color}!important;" if reach > 0 else ""
    return f"{shadow}background:{color}"


def rules_for(word: list[float], owner: Any, elements: list[Any]) -> Iterator[str]:
    yield cover(word)
    # With a background of its own, the word can be hidden only from above.
    for path in owner["above"]:
        yield f"{owner['path']},{path}{{background:#aaa!important}}"
        yield f"{path}{{background:#aaa!important}}"
    for element in elements:
        path, box = element["path"], element["box"]
        is_ancestor = f"{owner['path']}>".startswith(f"{path}>")
        for style in clips(word, box) if is_ancestor else [paint(word, box, owner["color"])]:
            yield f"{path}{{{style}!important}}"


def with_rule(html: str, rule: str) -> str:
    start = re.match("(<!doctype html>)?(<head[^>]*>)?", html)
    assert start
    return f"{start[0]}<style>{rule}</style>{html[start.end():]}"


def traps(browser: Chromium, html: str, words: set[str]) -> Iterator[tuple[str, str]]:
    """Each of these words, with a page in which it is probably hidden."""
    browser.load(html)
    texts = browser.words()
    if (page := browser.evaluate(FIND_BOXES)) is None:
        return
    for text, owner in zip(texts, page["owners"]):
        if text["word"] in words and is_in_the_pane(text["box"]):
            for rule in rules_for(text["box"], owner, page["elements"]):
                yield text["word"], with_rule(html, rule)
