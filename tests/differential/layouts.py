"""Seeded random pages with nothing but layout and paint, whose text the gateway mostly passes."""

from generate import Generator

OFFSETS = "-10px|-30px|-100px|-400px|-9999px|40px|300px|3000px|-50%|100%|auto"
SIZES = "0|20px|60px|150px|400px|2000px|50%|100%|300%|min-content|max-content|fit-content"
SIDES = ("top", "right", "bottom", "left")
VALUES = {
    "display": "block|inline|inline-block|inline-block|flex|inline-flex|grid|inline-grid|table|"
    "inline-table|table-cell|table-row|table-caption|flow-root|list-item|contents",
    "vertical-align": "top|bottom|middle|text-top|sub|-200px|200px|300%",
    "float": "left|right",
    "clear": "left|both|right",
    "position": "relative|absolute|fixed|sticky",
    "inset": "0",
    "z-index": "-1|1",
    "overflow": "hidden|hidden|clip|auto",
    "overflow-x": "hidden|clip",
    "overflow-y": "hidden|clip",
    "text-overflow": "ellipsis",
    "contain": "paint|size|layout|strict",
    "clip-path": "inset(0 60%)|inset(20px)",
    "visibility": "hidden|visible|collapse",
    "white-space": "nowrap|pre",
    "word-break": "break-all",
    "text-align": "right|center|justify",
    "direction": "rtl",
    "unicode-bidi": "bidi-override",
    "text-indent": OFFSETS,
    "line-height": "0|200px|8",
    "font-size": "40px|200px",
    "letter-spacing": "60px|-4px",
    "word-spacing": "900px|-40px",
    "list-style-position": "inside",
    "columns": "2|40px",
    "box-sizing": "border-box",
    "aspect-ratio": "1|.1|9",
    "border-spacing": "200px|0",
    "border-collapse": "collapse",
    "table-layout": "fixed",
    "caption-side": "bottom",
    "empty-cells": "hide",
    "flex-direction": "column|row-reverse|column-reverse",
    "flex-wrap": "wrap|wrap-reverse",
    "flex": "1|0 0 900px|0 1 0",
    "order": "-1|1",
    "gap": "400px",
    "grid-template-columns": "0 0|1fr 1fr|2000px",
    "grid-area": "1/1",
    "justify-content": "end|center|space-between",
    "align-items": "end|center|baseline",
    **dict.fromkeys(("align-content", "align-self", "justify-self"), "end|center"),
    "transform": "translateY(-100%)|translateY(40px)|scale(4)|rotate(180deg)",
    "translate": "-100% 0|0 -40px",
    "zoom": "4",
    "color": "#fff|#000",
    "background": "#000",
    "background-clip": "content-box",
    "border": "100px solid #000|30px solid #fff|400px solid transparent",
    "border-radius": "50%|200px",
    "outline": "60px solid #000",
    "outline-offset": "-30px|40px",
    "box-shadow": "0 0 0 80px #000|0 60px #000",
    "text-shadow": "0 20px 0 #000",
    "opacity": ".5|.1",
    "filter": "invert(1)|drop-shadow(0 40px 0 #000)",
    "mix-blend-mode": "multiply|difference",
    "isolation": "isolate",
    **dict.fromkeys(SIDES, OFFSETS),
    **{f"margin-{side}": OFFSETS for side in SIDES},
    **{f"padding-{side}": "40px|300px|2000px|100%" for side in SIDES},
    **{limit + size: SIZES for limit in ("", "min-", "max-") for size in ("width", "height")},
}
NAMES = [*VALUES, *["display"] * 6, *["width", "height", "float"] * 2]
NAMES += [f"margin-{side}" for side in SIDES] * 2
IDIOMS = (
    "height:60px;overflow:hidden|width:200px;overflow:hidden|background:#000|"
    "height:100px;width:300px;overflow:hidden|background:#000;width:300px;height:100px|"
    "background:#000;color:#fff|background:#fff;position:relative"
)
PLAIN_TAGS = "div|div|div|p|span|span|b"
OTHER_TAGS = (
    "li|ul|center|fieldset|legend|button|details|summary|pre|ruby|rt|sup|hr|br|label|h1|nobr|img|dd"
)


class LayoutGenerator(Generator):
    def declaration(self) -> str:
        if self.chance(0.17):
            return self.pick(IDIOMS)
        name = self.random.choice(NAMES)
        return f"{name}:{self.pick(VALUES[name])}"

    def painted(self) -> str:
        return f"{self.declarations()};{self.pick(IDIOMS)}"

    def start(self, tag: str, styled: float = 0.5) -> str:
        style = f' style="{self.declarations()}"' if self.chance(styled + 0.1) else ""
        return f"<{tag}{style}>"

    def element(self, depth: int) -> str:
        if self.chance(0.08):
            return self.table(depth)
        tag = self.pick(OTHER_TAGS if self.chance(0.3) else PLAIN_TAGS)
        if self.chance(0.12):
            return f'<{tag} style="{self.painted()}"></{tag}>'
        return f"{self.start(tag)}{self.content(depth)}</{tag}>"

    def rule(self) -> str:
        part = self.pick("::before|::after|::first-letter|::first-line||")
        return f"{self.pick('div|span|p|td|body|li|tr')}{part}{{content:'';{self.painted()}}}"

    def document(self) -> str:
        doctype = "<!doctype html>" if self.chance(0.75) else ""
        sheet = f"<style>{self.rule()}</style>" if self.chance(0.2) else ""
        return doctype + sheet + "".join(self.element(self.random.randint(0, 2)) for _ in range(2))
