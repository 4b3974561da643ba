"""Seeded random HTML and CSS in which every word is different."""

import random

COLORS = (
    "#fff|#000|#222|#fefefe|#036|#c00|white|navy|snow|transparent|currentColor|#0000|#777|"
    "rgb(255 255 255)|rgba(0,0,0,.02)|rgb(0,0,0,50%)|hsl(0 0% 100%)|hsl(210,80%,20%)|"
    "hwb(0 0% 100%)|lab(99 0 0)|oklch(.3 .1 250)|color(srgb 1 1 1)|"
    "color-mix(in srgb,#fff 99%,#000)|"
    "Canvas|light-dark(#fff,#000)|var(--c)|var(--none,#fff)|inherit|initial|ffffff|rgb(0 0,0)|#12"
)
SIZES = "0|1px|2px|20px|40px|120px|400px|3em|50%|100%|auto|calc(20px - 19px)|var(--n)|10|-5px"
OFFSETS = "0|4px|-10px|-30px|40px|-9999px|3000px|-100%|50%|auto|-200vw"
VALUES = {
    "color": COLORS,
    "background-color": COLORS,
    "background": COLORS + "|linear-gradient(#036,#003)|linear-gradient(#fff,#fff)|none|#000 #fff",
    "-webkit-text-fill-color": COLORS,
    "--c": "#fff|#000|var(--c)|navy",
    "--n": "0|1px|30px|red",
    "display": "none|block|inline|inline-block|flex|grid|table|table-cell|contents|list-item|no",
    "visibility": "hidden|visible|collapse|inherit",
    "opacity": "0|.02|.6|1|0%|calc(1 - 1)|unset",
    "font-size": "0|1px|2px|12px|20px|10%|150%|.1em|2em|1rem|smaller|large|min(1px,1em)|2|-3px",
    "font": "0/0 a|14px Arial|bold 1px serif|italic 16px/1.5 monospace|2px|inherit",
    "line-height": "0|1|1.5|24px|normal",
    "overflow": "hidden|visible|auto|clip",
    "position": "static|relative|absolute|fixed",
    "z-index": "-1|0|2|auto",
    "float": "left|none",
    "white-space": "nowrap|normal|pre-wrap",
    "text-align": "left|center|right",
    "text-indent": "0|20px|-9999px|100%",
    "padding": "0|4px|12px|40px 0",
    "margin": "0|8px|0 auto",
    "border": "0|1px solid|8px solid #fff",
    "transform": "none|scale(0)|scale(.1)|scale(1.1)|translateX(-3000px)|"
    "rotate(3deg)|rotateY(90deg)",
    "filter": "none|opacity(0)|invert(1)|brightness(0)|grayscale(1)|contrast(0)",
    "clip-path": "none|inset(0)|inset(50%)|circle(0)",
    "clip": "rect(0,0,0,0)|auto",
    "content-visibility": "hidden|visible",
    "zoom": "1|.05|1.2",
    "all": "unset|initial|revert",
    **dict.fromkeys(("width", "height", "max-width", "max-height", "min-height"), SIZES),
    **dict.fromkeys(("left", "top", "right", "margin-left", "margin-top"), OFFSETS),
}
COMMON = ["color", "background", "background-color", "font-size", "display", "padding"]
IDIOMS = (
    "max-height:0;overflow:hidden|height:20px;overflow:hidden|width:0;overflow:hidden|"
    "background:#036;color:#fff|position:absolute;left:-9999px|position:relative|"
    "position:absolute;inset:0;background:#fff|position:absolute;z-index:-1"
)
SIMPLE = (
    ".a|.b|.c|.d|.a|.b|div|p|span|td|*|#x|[data-k]|[data-k^=v]|.a.b|:first-child|:last-child|"
    ":nth-child(2n)|:nth-of-type(2)|:not(.a)|:is(.b,p)|:where(.c)|:has(>.d)|.a:hover|:empty|.A|:no"
)
WRAPPERS = (
    "@media screen|@media print|@media (min-width:600px)|@media (max-width:480px)|"
    "@media not print|@media (prefers-color-scheme:dark)|@media (width>=2000px)|"
    "@supports (display:grid)|@supports not (color:red)|@layer one|@layer two|@layer|.a|@bogus"
)
TAGS = (
    "div|div|div|p|span|span|b|section|h2|blockquote|a href=#|font color=white|font size=1|center"
)


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.count = 0

    def pick(self, choices: str) -> str:
        return self.random.choice(choices.split("|"))

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def words(self) -> str:
        words = []
        for _ in range(self.random.choice([1, 2, 2, 3])):
            self.count += 1
            words.append("zq" + "".join("abcdeghkno"[int(digit)] for digit in f"{self.count:03}"))
        return f" {' '.join(words)} "

    def declarations(self) -> str:
        written = []
        for _ in range(self.random.choice([1, 1, 2, 3])):
            name = self.random.choice(COMMON if self.chance(0.45) else list(VALUES))
            one = f"{name}:{self.pick(VALUES[name])}" + ("!important" if self.chance(0.1) else "")
            written.append(self.pick(IDIOMS) if self.chance(0.08) else one)
        return ";".join(written)

    def rule(self) -> str:
        selector = self.pick(SIMPLE)
        while self.chance(0.35):
            selector += self.pick(" | |>|+|~|,") + self.pick(SIMPLE)
        rule = f"{selector}{{{self.declarations()}}}"
        return f"{self.pick(WRAPPERS)}{{{rule}}}" if self.chance(0.25) else rule

    def attributes(self) -> str:
        written = f' class="{self.pick("a|b|c|d|a b")}"' if self.chance(0.7) else ""
        written += f' style="{self.declarations()}"' if self.chance(0.4) else ""
        return written + (self.pick(" id=x| data-k=value| hidden") if self.chance(0.1) else "")

    def content(self, depth: int) -> str:
        pieces = [self.words()] if depth == 0 or self.chance(0.7) else []
        pieces += [
            self.element(depth - 1) for _ in range(self.random.randint(1, 2) if depth else 0)
        ]
        self.random.shuffle(pieces)
        return "".join(pieces)

    def element(self, depth: int) -> str:
        if self.chance(0.12):
            cells = "".join(f"<td{self.attributes()}>{self.content(depth // 2)}</td>" for _ in "ab")
            paper = self.pick("|| bgcolor=#003366| bgcolor=black| width=400")
            return f"<table{paper}{self.attributes()}><tr>{cells}</tr></table>"
        tag = self.pick(TAGS)
        return f"<{tag}{self.attributes()}>{self.content(depth)}</{tag.split()[0]}>"

    def document(self) -> str:
        doctype = "<!doctype html>" if self.chance(0.8) else ""
        rules = "\n".join(self.rule() for _ in range(self.random.randint(0, 4)))
        body = "".join(self.element(self.random.randint(0, 2)) for _ in range(2))
        # No mail client draws the head, whatever a rule for * says.
        head = '<head style="display:none!important">'
        return f"{doctype}{head}<style>{rules}</style><body>{body}"
