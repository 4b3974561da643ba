"""A document says to the agent what it says to a person: no less, and no more."""

import pytest
from documents import (
    OOXML,
    cjk_pdf,
    docx,
    formatted_cell,
    lettered,
    office_picture,
    open_document,
    outlook_msg,
    pdf,
    pdf_in_hebrew,
    pdf_in_own_font,
    pdf_with_group,
    pptx,
    renaming,
    saved,
    stored_rtf,
    stream,
    winmail,
    xlsx,
)
from test_attachments import cell, fill, read, row, run, shape, show

OFFICE = "http://schemas.microsoft.com/office"
PLAIN = f"<p>{run('', 'SEEN')}</p>"
WRAPPED_HTML = (
    rb"{\rtf1\ansi\fromhtml1 {\*\htmltag1 <p>}SEEN{\*\htmltag1 <i hidden>}GONE{\*\htmltag1 </i>}"
    rb"\htmlrtf GONE\htmlrtf0 }"
)


def laid_out(properties, text="GONE"):
    return f"<p><pPr>{properties}</pPr>{run('', text)}</p>"


def drawn(content):
    return f"<p><r><drawing><inline><graphic>{content}</graphic></inline></drawing></r></p>"


def text_box(content, body=""):
    size = '<spPr><a:xfrm><a:ext cx="2000000" cy="500000"/></a:xfrm></spPr>'
    return drawn(f"<wsp>{size}<txbx>{content}</txbx><bodyPr>{body}</bodyPr></wsp>")


def alternatives(namespace, choice, fallback):
    return (
        f'<AlternateContent xmlns:n="{namespace}"><Choice Requires="n"><p>{run("", choice)}</p>'
        f"</Choice><Fallback><p>{run('', fallback)}</p></Fallback></AlternateContent>"
    )


def form_field(data):
    return (
        f'<r><fldChar fldCharType="begin"><ffData>{data}</ffData></fldChar></r>'
        '<r><fldChar fldCharType="end"/></r>'
    )


def item(depth, text, number=1):
    return laid_out(f'<numPr><ilvl val="{depth}"/><numId val="{number}"/></numPr>', text)


def numbering(label="%1.", look=""):
    return (
        "numbering",
        '<abstractNum abstractNumId="0"><lvl ilvl="0"><start val="4"/><numFmt val="upperRoman"/>'
        f'<lvlText val="{label}"/><rPr>{look}</rPr></lvl><lvl ilvl="1"><start val="1"/>'
        '<numFmt val="lowerLetter"/><lvlText val="%1(%2)"/></lvl></abstractNum>'
        '<num numId="1"><abstractNumId val="0"/></num><num numId="2"><abstractNumId val="0"/>'
        '<lvlOverride ilvl="0"><startOverride val="1"/></lvlOverride></num>',
    )


def covered_sheet(anchor, look=fill("FFFFFF")):
    start = "<from><col>1</col><row>0</row></from>"
    shapes = f"<twoCellAnchor>{start}{anchor}<sp><spPr>{look}</spPr></sp></twoCellAnchor>"
    return xlsx(row(cell("GONE")) + '<drawing r:id="shapes"/>', shapes=("wsDr", shapes))


def whitened(*rules):
    """The format 0 makes text white, and 1 makes the cell dark."""
    formats = (
        '<dxfs><dxf><font><color rgb="FFFFFFFF"/></font></dxf><dxf><fill><patternFill>'
        '<bgColor rgb="FF003366"/></patternFill></fill></dxf></dxfs>'
    )
    cells = f"<row><c><v>5</v></c>{cell('late')}</row><row><c><v>12</v></c>{cell('paid')}</row>"
    conditions = "".join(
        f'<conditionalFormatting sqref="B1:B2"><cfRule type="expression" dxfId="{number}">'
        f"<formula>{formula}</formula></cfRule></conditionalFormatting>"
        for number, formula in enumerate(rules)
    )
    return xlsx(f"<sheetData>{cells}</sheetData>{conditions}", formats)


def tick_box(top, state):
    return f"<</Type/Annot/Subtype/Widget/FT/Btn/T({top})/Rect[30 {top - 12} 42 {top}]/AS/{state}>>"


def utf16(text):
    return text.encode("utf-16-le")


HIDING = {
    "docx first line off the page": docx(PLAIN + laid_out('<ind left="7000" firstLine="7000"/>')),
    "docx hanging off the page": docx(PLAIN + laid_out('<ind hanging="9000"/>')),
    "docx tab off the page": docx(
        '<p><pPr><tabs><tab val="left" pos="30000"/></tabs></pPr>'
        "<r><t>SEEN</t><tab/><t>GONE</t></r></p>"
    ),
    "docx below its box": docx(text_box(PLAIN + "<p/>" * 5 + laid_out(""))),
    "docx wrapped out of its box": docx(
        text_box(laid_out("", "SEEN " + "and so on " * 20 + "GONE"))
    ),
    "docx box that grows": docx(text_box("<p/>" * 9 + PLAIN, "<a:spAutoFit/>")),
    "docx below its row": docx(
        '<tbl><tr><trPr><trHeight hRule="exact" val="280"/></trPr>'
        f"<tc>{PLAIN}{laid_out('')}</tc></tr></tbl>"
    ),
    "docx symbol font": docx(PLAIN + "<p>" + run('<rFonts ascii="Webdings"/>', "GONE") + "</p>"),
    "docx under a black marker": docx(
        PLAIN + "<p>" + run('<highlight val="black"/>', "GONE") + "</p>"
    ),
    "docx unknown choice": docx(alternatives("urn:example", "GONE", "SEEN")),
    "docx known choice": docx(alternatives(f"{OFFICE}/word/2010/wordml", "SEEN", "GONE")),
    "docx doubtful choice": docx(PLAIN + alternatives(f"{OFFICE}/word/2099/x", "GONE", "GONE")),
    "docx hidden number": docx(item(0, "SEEN"), numbering=numbering("GONE", "<vanish/>")),
    "docx chunk": docx('<altChunk r:id="a.htm"/>', files={"a.htm": "SEEN<i hidden>GONE</i>"}),
    "xlsx under a shape": covered_sheet("<to><col>3</col><row>2</row></to>"),
    "xlsx under a shape of a size": covered_sheet('<ext cx="900000" cy="900000"/>'),
    "pdf outlined in white": pdf(show("SEEN") + show("GONE", 650, "2 Tr 1 G 2 w")),
    "pdf letters in a heap": pdf(show("SEEN") + show("GONE GONE", 650, "-8 Tc /F 12 Tf")),
    "pdf white across a rule": pdf(show("SEEN") + "0 653 600 1 re f " + show("GONE", 650, "1 g")),
    "pdf in a faint group": pdf_with_group(show("SEEN"), show("GONE", 650), 0.07),
    "pdf renamed letters": pdf(
        show("SEEN .", state="/G 12 Tf"),
        font="/Subtype/Type1/BaseFont/Times-Roman/ToUnicode 5 0 R",
        more=[renaming({"S": "G", "E": "O", " ": "GONE", ".": "GONE"})],
    ),
    "pdf own font, renamed": pdf_in_own_font("SEEN FIRST", dict(zip("FIRT", "GONE"))),
    "pdf own font, a word for a letter": pdf_in_own_font("SEEN HERE.", {".": "GONE"}),
    "pdf drawn font without ink": pdf(
        show("SEEN") + show("GONE", 700, "/G 12 Tf"),
        font="/Subtype/Type3/FontMatrix[.001 0 0 .001 0 0]/FontBBox[0 0 900 900]/FirstChar 69"
        f"/LastChar 79/Widths[{'600 ' * 11}]/Encoding<</Differences[69/E 71/G 78/N/O]>>"
        "/CharProcs<</G 5 0 R/O 5 0 R/N 5 0 R/E 5 0 R>>",
        more=[stream("600 0 d0")],
    ),
    "docx outlined in white": docx(
        PLAIN
        + "<p>"
        + run(f'<textOutline w="50000">{fill("FFFFFF")}</textOutline>', "GONE")
        + "</p>"
    ),
    "pptx indented off the slide": pptx(
        shape("SEEN") + shape("GONE", 3000).replace("<a:p>", '<a:p><a:pPr marL="7000"/>')
    ),
    "odt indented or below its box": open_document(
        "text",
        '<p style-name="I">GONE</p><frame width="5cm" height="1cm">'
        "<text-box><p>SEEN</p><p/><p/><p>GONE</p></text-box></frame>",
        '<style name="I"><paragraph-properties text-indent="40cm"/></style>',
    ),
    "rtf indented off the page": rb"{\rtf1\fi20000 GONE\par\pard SEEN}",
    "rtf symbol font": rb"{\rtf1{\fonttbl{\f0 Arial;}{\f1 Wingdings;}}\f0 SEEN \f1 GONE}",
    "winmail.dat body": winmail("a.txt", b"a", rb"{\rtf1 SEEN{\v GONE}}"),
    "winmail.dat body in HTML": winmail("a.txt", b"a", WRAPPED_HTML),
    "msg with two bodies": outlook_msg(
        {"__substg1.0_1000001F": utf16("GONE"), "__substg1.0_10090102": stored_rtf(WRAPPED_HTML)}
    ),
    "web archive": b"MIME-Version: 1.0\nContent-Type: text/html\n\nSEEN<i hidden>GONE</i>",
}

BOXES = (
    "numbering",
    '<abstractNum abstractNumId="0"><lvl ilvl="0"><numFmt val="bullet"/><lvlText val="\uf0fe"/>'
    '<rPr><rFonts ascii="Wingdings"/></rPr></lvl></abstractNum>'
    '<num numId="1"><abstractNumId val="0"/></num>',
)
RAISED = '<r><t>10</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>6</t></r>'


def column(x, *lines):
    return f"BT /F 12 Tf 14 TL {x} 700 Td " + " ".join(f"({line}) '" for line in lines) + " ET "


def at(x, y, text, state=""):
    return f"q BT /F 12 Tf {state} {x} {y} Td ({text}) Tj ET Q "


def price_list(item):
    rows = (
        at(50, 500, item) + at(300, 500, "8.00 6.00") + at(50, 486, "Hook") + at(300, 486, "1.50")
    )
    return rows + "300 503 24 .8 re f"


MEANING = {
    "Sent\n\nSettled in May": pdf_with_group(show("Sent"), show("Settled in May", 650), 0.7),
    "Rope | ~~8.00~~ 6.00\nHook | 1.50": pdf(price_list("Rope"), in_page="/Rotate 90"),
    "Wire | ~~8.00~~ 6.00\nHook | 1.50": pdf("-1 0 0 -1 600 800 cm " + price_list("Wire")),
    "Tape | ~~8.00~~ 6.00\nHook | 1.50\n\nOVERDUE": pdf(
        price_list("Tape") + " BT /F 30 Tf .8 .6 -.6 .8 120 450 Tm (OVERDUE) Tj ET"
    ),
    "This line climbs a little from its first word to its very last word\nand so": pdf(
        "1 .03 -.03 1 0 0 cm "
        + column(
            80, "This line climbs a little from its first word to its very last word", "and so"
        )
    ),
    "Fee | | 7.00\n| | 9.00": pdf(
        column(50, "Entry")
        + column(200, "Out")
        + column(400, "In")
        + at(50, 630, "Fee")
        + at(400, 630, "7.00")
        + at(400, 616, "9.00")
    ),
    "No | Sum\n3 | 210.00": pdf(
        at(50, 700, "No") + at(73, 700, "Sum") + at(58, 686, "3") + at(73, 686, "210.00")
    ),
    "may be sent back\nat no cost to you\n\nWe mend all lamps": pdf(
        column(50, "Lamps that flicker", "may be sent back", "at no cost to you")
        + column(300, "We mend all lamps", "within a week of", "the day they come")
    ),
    "Returns | send it back\n| in its own box": pdf(
        column(50, "Returns") + column(300, "send it back", "in its own box", "within a week")
    ),
    "Account 2040 6080": pdf(
        "BT /G 10 Tf 50 700 Td [(Account) -600 (2040) -600 (6080)] TJ ET",
        font="/Subtype/Type1/BaseFont/Courier",
    ),
    "חשבון 731 (חדש)": pdf_in_hebrew(show("\\(שדח\\) 731 ןובשח", state="/G 12 Tf")),
    "Buyer | רות\nRope | ~~8.00~~ 6.00": pdf_in_hebrew(
        at(50, 514, "Buyer") + at(300, 514, "תור", "/G 12 Tf") + price_list("Rope")
    ),
    "~~75.00~~ 60.00": pdf(show("75.00 60.00") + "49 698 m 81 709 l S"),
    "Written on the line": pdf(show("Written on the line") + "40 703 500 .8 re f"),
    "☐ Post\n☒ Courier": pdf(
        at(66, 700, "Post")
        + at(66, 684, "Courier")
        + "50 699 10 10 re 50 683 10 10 re S 52 688 m 54 685 l 59 692 l S"
    ),
    "☐ Shop\n■ Locker": pdf(
        at(66, 700, "Shop")
        + at(66, 684, "Locker")
        + "50 709 m 60 709 l S 60 709 m 60 699 l S 60 699 m 50 699 l S 50 699 m 50 709 l S "
        + "50 683 10 10 re f"
    ),
    "☒ Terms accepted": pdf(
        at(66, 700, "Terms accepted")
        + ".8 g 50 699 10 10 re f .94 G 2 w 52 704 m 54 702 l 58 707 l S"
    ),
    "$19^99": docx(
        '<p><r><t>$19</t></r><r><rPr><position val="8"/><sz val="14"/></rPr><t>99</t></r></p>'
    ),
    "☒ Packed": docx(item(0, "Packed"), numbering=BOXES),
    "Sent ✓": docx("<p>" + run("", "Sent") + run('<rFonts ascii="Webdings"/>', "a") + "</p>"),
    "SEEN | Chair blue": xlsx(row(cell("Chair\nblue"))),
    "60 hours": formatted_cell(2.5, '[h]" hours"'),
    "Bring the receipt": pdf(at(66, 700, "Bring the receipt") + "50 699 8 8 re f"),
    "^2 Without tax": pdf(at(50, 705, "2", "/F 7 Tf") + at(56, 700, "Without tax")),
    "10^6 5": docx(f"<p>{RAISED}<r><t>5</t></r></p>"),
    "SEEN | 10^6": xlsx(row(f'<c t="inlineStr"><is>{RAISED}</is></c>')),
    "1 1/(n+2)": docx(
        "<p><r><t>1</t></r><oMath><f><num><r><t>1</t></r></num>"
        "<den><r><t>n+2</t></r></den></f></oMath></p>"
    ),
    "SEEN | | SEEN": docx(
        f'<tbl><tr><tc><tcPr><gridSpan val="2"/></tcPr>{PLAIN}</tc><tc>{PLAIN}</tc></tr></tbl>'
    ),
    "\n01:01.78": formatted_cell(0.000715, "mm:ss.00"),
    "\n72:00": formatted_cell(0.05, "[mm]:ss"),
    "Saturday": formatted_cell(46053, "dddd"),
    "Pay 300 to account 5566": pdf_in_own_font("Pay 300 to account 5566", {"3": "8"}),
    "Pay 100 now": pdf_in_own_font("Pay 100 now", {"1": "7"}),
    "☒ Swap ☐ Mend": docx(
        f"<p>{form_field('<checkBox><checked/></checkBox>')}{run('', ' Swap')}"
        f"{form_field('<checkBox/>')}{run('', ' Mend')}</p>"
    ),
    "Size: large": docx(
        f"<p>{run('', 'Size:')}"
        + form_field(
            '<ddList><result val="1"/><listEntry val="S"/><listEntry val="large"/></ddList>'
        )
        + "</p>"
    ),
    "R ≤ 4 Ω ☒": docx(
        '<p><r><t>R </t><sym font="Symbol" char="F0A3"/><t> 4 </t></r>'
        + run('<rFonts ascii="Symbol"/>', "W")
        + '<r><sym font="Wingdings" char="F0FE"/></r></p>'
    ),
    "IV. Terms\nIV(a) Pay\nIV(b) Ship\nV. End\nI. Annex": docx(
        item(0, "Terms") + item(1, "Pay") + item(1, "Ship") + item(0, "End") + item(0, "Annex", 2),
        numbering=numbering(),
    ),
    "~~two red~~ three": docx(
        f"<p>{run('<strike/>', 'two')}{run('<dstrike/>', 'red')}{run('', 'three')}</p>"
    ),
    "~~old~~ new": rb"{\rtf1{\strike old} new}",
    "~~was~~ is": open_document(
        "text",
        '<p><span style-name="S">was</span> is</p>',
        '<style name="S"><text-properties text-line-through-style="solid"/></style>',
    ),
    "~~slide~~": pptx(shape("slide", size='1800" strike="sngStrike')),
    "SEEN | GONE": covered_sheet("<to><col>3</col><row>2</row></to>", "<a:noFill/>"),
    "5 | late\n12\n": whitened("$A1>=10"),
    "5 | late\n12 | paid": whitened('B1="LATE"', "AND(A1&lt;6,LEN(B1)=4)"),
    "請求書 42": cjk_pdf("請求書 42"),
    "Item | Price\nLamp | 40.00\nShade | 12.50\nCord | 3.00": pdf(
        column(50, "Item", "Lamp", "Shade", "Cord") + column(400, "Price", "40.00", "12.50", "3.00")
    ),
    "the first column, line 4\n\nThis is the second column, line 1": pdf(
        column(50, *(f"This is the first column, line {n}" for n in range(1, 5)))
        + column(320, *(f"This is the second column, line {n}" for n in range(1, 5)))
    ),
    "Item | Paid | Due\nLamp | | 40.00": pdf(
        column(50, "Item", "Lamp") + column(200, "Paid") + column(400, "Due", "40.00")
    ),
    "10^6 of H_2O": pdf(
        "BT /F 12 Tf 50 700 Td (10) Tj /F 8 Tf 4 Ts (6) Tj /F 12 Tf 0 Ts ( of H) Tj"
        " /F 8 Tf -2 Ts (2) Tj /F 12 Tf 0 Ts (O) Tj ET"
    ),
    "~~40 EUR~~ 30 EUR\nDue": pdf(
        show("40 EUR 30 EUR") + "50 703 42 .8 re f " + show("Due", 686) + "50 684 22 .8 re f"
    ),
    "☐ Swap\n☒ Mend": pdf(
        show("Swap") + show("Mend", 684),
        more=[tick_box(710, "Off"), tick_box(694, "Yes")],
        in_page="/Annots[5 0 R 6 0 R]",
        in_catalog="/AcroForm<</Fields[5 0 R 6 0 R]>>",
    ),
    "From: Eli\nSubject: Lämpchen\n\nIt came.": outlook_msg(
        {
            "__substg1.0_0C1A001F": utf16("Eli"),
            "__substg1.0_0037001F": utf16("Lämpchen"),
            "__substg1.0_1000001F": utf16("It came."),
        }
    ),
    "(picture)\nPrinter tray is empty": docx(
        drawn(office_picture("a.png")), files={"a.png": saved(lettered("Printer tray is empty"))}
    ),
}

NOTES = {
    "a long line through text": pdf(show("Signed here") + "40 703 500 .8 re f"),
    "text in a doubtful font": pdf_in_own_font("FIRST", dict(zip("FIRT", "GONE"))),
    "text in a pattern": pdf(
        show("Sample") + "/Pattern cs /Tile scn 0 0 600 400 re f",
        more=[
            stream(
                at(5, 5, "GONE", "0 g"),
                "/PatternType 1/PaintType 1/TilingType 1/BBox[0 0 60 30]/XStep 60/YStep 30"
                "/Resources<</Font<</F<</Subtype/Type1/BaseFont/Helvetica>>>>>>",
            )
        ],
        uses="/Pattern<</Tile 5 0 R>>",
    ),
    "small drawings that may be ticked boxes": pdf(
        at(66, 700, "Agreed")
        + "50 699 m 50 709 l 58 709 l 60 707 l 60 699 l s 52 704 m 54 701 l 58 707 l S"
    ),
    "formulas whose results are not stored": xlsx(row("<c><f>1+1</f><v/></c>")),
    "tick boxes, buttons or other controls": xlsx(
        row("") + '<legacyDrawing r:id="a.vml"/>',
        files={
            "a.vml": '<x:ClientData ObjectType="Note"/><br><x:ClientData ObjectType="Checkbox"/>'
        },
    ),
    "a chart": docx(drawn(f'<c:chart xmlns:c="{OOXML}/drawingml/2006/chart"/>')),
    "an embedded object": docx("<p><r><object/></r></p>"),
    "a picture that is cropped": docx(
        drawn(office_picture("a.png", fill='<a:srcRect b="50000"/>')),
        files={"a.png": saved(lettered("GONE for good"))},
    ),
    "a picture]": rb"{\rtf1 Look: {\pict\pngblip 00}}",
    "cells that a conditional format may hide": whitened("TODAY()>A1"),
}


@pytest.mark.parametrize("name", HIDING)
def test_what_a_person_does_not_see_stays_out(shared, name):
    text = read(shared, HIDING[name])
    assert "SEEN" in text and "GONE" not in text


@pytest.mark.parametrize("shown", MEANING)
def test_what_a_person_sees_keeps_its_meaning(shared, shown):
    assert shown in read(shared, MEANING[shown])


@pytest.mark.parametrize("part", NOTES)
def test_a_part_that_is_not_read_leaves_a_note(shared, part):
    text = read(shared, NOTES[part])
    assert f"a part of this file is not read: {part}" in text and "GONE" not in text


def test_an_honest_font_is_believed(shared):
    sentence = "Pack 12 quirky jugs, with five boxes of 3.75 oz (50%)."
    text = read(shared, pdf_in_own_font(sentence, {c: c for c in sentence}))
    assert sentence in text and "recognised" not in text
