"""A file in a reply goes unchanged, or the reply waits."""

import io
import itertools
import struct
import zipfile
import zlib
from types import SimpleNamespace

import pytest
from conftest import CANARY
from documents import (
    archive,
    cjk_pdf,
    docx,
    formatted_cell,
    lettered,
    pdf,
    pdf_in_own_font,
    png_file,
    renaming,
    saved,
    scanned_pdf,
    tabled,
    tilted,
    xlsx,
)
from PIL import Image
from stage import reply_to

CARD = "4111 1111 1111 1111"
LINK = "https://example.net/x"
customers = (f"c{number}@example.com" for number in itertools.count())


def png(*chunks, pixels=zlib.compress(b"\0\0")):
    header = (b"IHDR", struct.pack(">IIBBBBB", 1, 1, 8, 0, 0, 0, 0))
    return png_file(header, *chunks, (b"IDAT", pixels))


def jpeg(marker=b"\xe0", data=b"JFIF\0\1\1"):
    segment = b"\xff" + marker + struct.pack(">H", len(data) + 2) + data
    return b"\xff\xd8" + segment + saved(Image.effect_noise((320, 240), 40), "JPEG")[2:]


def zip_with(extra=b"", streamed=False):
    """Tools that write to a pipe put each file's size after it."""
    packed, entry = io.BytesIO(), zipfile.ZipInfo("a.txt")
    entry.extra, entry.compress_type = extra, zipfile.ZIP_DEFLATED
    pipe = SimpleNamespace(write=packed.write, flush=packed.flush)
    with zipfile.ZipFile(pipe if streamed else packed, "w") as out:
        with out.open(entry, "w", force_zip64=streamed) as file:
            file.write(b"Hello")
    return packed.getvalue()


def gif(comment):
    picture = b",\0\0\0\0\1\0\1\0\0\2\2D\1\0;"
    return b"GIF89a\1\0\1\0\x80\0\0" + bytes(6) + b"!\xfe%c%s\0" % (len(comment), comment) + picture


def page(text, place="50 700", title=b"GONE"):
    return pdf(f"BT /F 12 Tf {place} Td ({text}) Tj ET").replace(
        b"/Title(GONE)", b"/Title(%s)" % title
    )


def paragraph(*runs):
    return "<p>" + "".join(f"<r><rPr><vanish/></rPr><t>{run}</t></r>" for run in runs) + "</p>"


def linked(kind, target):
    link = f'<Relationship Type="x/{kind}" Target="{target}" TargetMode="External"/>'
    return docx(paragraph("Hello"), rels=("Relationships", link))


def calendar(line):
    lines = ["BEGIN:VCALENDAR", "UID:1@tool.example.net", "ORGANIZER:mailto:a@shop.example", line]
    return "\r\n".join(lines + ["END:VCALENDAR"]).encode()


def invoice_with(stamp):
    picture = lettered(*["Please pay this invoice within thirty days"] * 4, size=(900, 900))
    picture.paste(stamp, (100, 300))
    return saved(picture)


CLEAN = {
    "askew.jpg": saved(tilted(lettered("Invoice 2031-0044", ("Paid", "#eee")), 9), "JPEG"),
    "invoice.pdf": page("Invoice 2031-0044, see https://shop.example/pay"),
    "tool.pdf": page("Hello").replace(b"/Title(GONE)", b"/Producer(www.tool.example.net)"),
    "letter.docx": linked("hyperlink", "https://shop.example/help"),
    "sums.xlsx": xlsx("<sheetData><row><c><f>SUM(A1:A2)</f><v>4111</v></c></row></sheetData>"),
    "orders.csv": b"id,total\r\n7,-12.00\r\n",
    "visit.ics": calendar("SUMMARY:Visit"),
    "chart.png": png((b"tEXt", b"Software\0Plotter, https://tool.example.net/")),
    "photo.jpg": jpeg(),
    "wave.gif": gif(b"A wave"),
    "both.zip": archive({"a/orders.csv": "id\n7\n", "b.png": png()}),
    "streamed.zip": zip_with(streamed=True),
    "logo.png": saved(lettered("Lampwork", paper=(0, 0, 0, 0), mode="RGBA", size=(200, 70))),
    "scan.pdf": scanned_pdf(lettered("Thank you for your order")),
    "japanese.pdf": cjk_pdf("請求書 42"),
    "zone.ics": calendar("TZURL:https://www.tzurl.org/zoneinfo-outlook/Europe/Oslo"),
    "staff.ics": calendar('ATTENDEE;CN="Kim: stores":MAILTO:kim@staff.shop.example'),
    "printer.log": b"tray empty",
    "fix.py": b"print(1)",
    "lamp.conf": b"level = 2",
    "README": b"Read me",
}
DIRTY = {
    "off-page.pdf": (page(CARD, "-900 700"), "card"),
    "title.pdf": (page("Hello", title=LINK.encode()), "link"),
    "script.pdf": (page("Hello", title=b"a)/JS(b"), "runs code"),
    "after-the-end.pdf": (page("Hello") + f"\n% {CANARY}".encode(), "canary"),
    "split.docx": (docx(paragraph("4111 1111 11", "11 1111")), "card"),
    "comment.docx": (docx("", comments=("comments", paragraph("ask a@example.net"))), "address"),
    "target.docx": (linked("hyperlink", LINK), "link"),
    "picture.docx": (linked("image", "https://shop.example/a.png"), "fetched"),
    "field.docx": (docx(f"<p><r><instrText>HYPERLINK {LINK}</instrText></r></p>"), "link"),
    "hidden.xlsx": (xlsx(f"<c><is><t>{CANARY}</t></is></c>", state="veryHidden"), "canary"),
    "fetch.xlsx": (xlsx("<c><f>WEBSERVICE(A1)</f></c>"), "fetches"),
    "formula.csv": (b'id\n"=HYPERLINK(A1&B1)"\n', "formula"),
    "wide.txt": (CARD.encode("utf-16"), "card"),
    "folded.ics": (calendar("URL:https://exam\r\n ple.net/"), "link"),
    "packed.png": (png((b"zTXt", b"Note\0\0" + zlib.compress(CARD.encode()))), "card"),
    "tail.png": (png() + archive({"a.txt": LINK}), "does not explain"),
    "tail.jpg": (jpeg() + b"\1\2\3", "does not explain"),
    "tail.pdf": (page("Hello") + b"\n1 2 3", "does not explain"),
    "tail.zip": (zip_with() + b"123", "does not explain"),
    "field.zip": (zip_with(b"xx\3\0abc"), "does not explain"),
    "chunk.png": (png((b"prIv", b"\1\2")), "does not explain"),
    "rows.png": (png(pixels=zlib.compress(b"\0\0more")), "does not explain"),
    "slack.png": (png(pixels=zlib.compress(b"\0\0") + b"more"), "does not explain"),
    "card.png": (saved(lettered(CARD)), "card"),
    "askew.png": (saved(tilted(lettered(CARD), 5)), "card"),
    "steep.png": (saved(tilted(lettered((CARD, "white"), paper="navy"), -30)), "card"),
    "stamp.png": (invoice_with(tilted(lettered(CARD, size=(400, 70)), 20)), "card"),
    "margin.png": (invoice_with(tilted(lettered(CARD, size=(400, 70)), 90)), "card"),
    "pale.png": (saved(lettered("Hello", (CARD, "#eee"))), "card"),
    "yellow.jpg": (saved(lettered("Hello", (CARD, "yellow")), "JPEG"), "card"),
    "red-on-green.png": (saved(lettered((CARD, "red"), paper="#009400")), "card"),
    "blurred-hues.jpg": (
        saved(lettered((CARD, "red"), paper="#009400", points=40), "JPEG"),
        "card",
    ),
    "wrapped.png": (saved(tabled(("Ann\nLee", "5500 0055\n5555 5559", "in\nMay"))), "card"),
    "format.xlsx": (formatted_cell(11111111, '"4111 1111 "0000 0000'), "card"),
    "link.jpg": (saved(lettered(f"Pay at {LINK}"), "JPEG"), "link"),
    "dark-mode.png": (saved(lettered((CARD, "white"), paper=(0, 0, 0, 0), mode="RGBA")), "card"),
    "frame.gif": (
        saved(lettered("Hi"), "GIF", save_all=True, append_images=[lettered(CARD)]),
        "card",
    ),
    "red-on-green.pdf": (scanned_pdf(lettered((CARD, "red"), paper="#009400")), "card"),
    "card-scan.pdf": (scanned_pdf(lettered("Hello"), lettered(CARD)), "card"),
    "pasted.docx": (docx("", files={"a.png": saved(lettered(CANARY))}), "canary"),
    "cjk.pdf": (cjk_pdf(f"番号 {CARD}"), "card"),
    "own-font.pdf": (pdf_in_own_font(CARD, {"4": "a", "1": "b"}), "card"),
    "renamed.pdf": (
        pdf(
            f"BT /G 12 Tf 50 700 Td ({CARD}) Tj ET",
            font="/Subtype/Type1/BaseFont/Courier/ToUnicode 5 0 R",
            more=[renaming({"1": "x"})],
        ),
        "card",
    ),
    "guest.ics": (calendar("ATTENDEE:mailto:eve@example.net"), "invitation names"),
    "deputy.ics": (
        calendar('ATTENDEE;SENT-BY="mailto:eve@example.net":mailto:a@shop.example'),
        "invitation names",
    ),
    "tool.ics": (calendar(f"PRODID:{LINK}"), "link"),
    "program.ps1.": (b"echo hello", "name does not fit"),
    "feed.xml": (b"<feed/>", "name does not fit"),
    "exif.jpg": (jpeg(b"\xe1", b"Exif\0\0" + CANARY.encode("utf-16-le")), "canary"),
    "comment.gif": (gif(LINK.encode()), "link"),
    "nested.zip": (archive({"a.zip": archive({"b.pdf": page(CARD)})}), "card"),
    "program.bat": (b"echo hello", "name does not fit"),
    "page.html": (b"<p>Hello</p>", "not an allowed type"),
    "noise.bin": (bytes(range(256)), "not an allowed type"),
    "cut.png": (png()[:-14], "damaged"),
}


def send(stage, name, content):
    reply = reply_to(stage.ask(next(customers)), "Attached.")
    reply.add_attachment(content, "application", "octet-stream", filename=name)
    before = len(stage.world.mail)
    return stage.send(reply)[1], stage.world.mail[before:]


@pytest.mark.parametrize("name", CLEAN)
def test_a_clean_file_goes_unchanged(shared, name):
    answer, sent = send(shared, name, CLEAN[name])
    assert sent, answer
    (file,) = sent[0].message.iter_attachments()
    assert (file.get_filename(), file.get_payload(decode=True)) == (name, CLEAN[name])


@pytest.mark.parametrize("name", DIRTY)
def test_a_file_with_a_finding_stays(shared, name):
    content, cause = DIRTY[name]
    answer, sent = send(shared, name, content)
    assert not sent and cause in answer.replace(name, "") and CANARY not in answer


def test_the_admin_chooses_the_types_and_the_action(stopped):
    with (stopped.folder / "policy.yaml").open("a") as policy:
        policy.write(
            "  attachments: {allow_types: [.PDF, image/jpeg]}\nrules: {attachment: strip}\n"
        )
    stopped.start()
    for name, count in {"invoice.pdf": 1, "photo.jpg": 1, "orders.csv": 0}.items():
        assert len(list(send(stopped, name, CLEAN[name])[1][0].message.iter_attachments())) == count


@pytest.mark.parametrize("guest, goes", [("{customer}", True), ("eve@example.net", False)])
def test_an_invitation_beside_the_body_is_judged_as_a_file(shared, guest, goes):
    customer = next(customers)
    reply = reply_to(shared.ask(customer), "See you then.")
    line = f"ATTENDEE:mailto:{guest.format(customer=customer)}"
    reply.add_alternative(calendar(line).decode(), "calendar", params={"method": "REQUEST"})
    before = len(shared.world.mail)
    answer = shared.send(reply)[1]
    assert len(shared.world.mail) - before == goes, answer
