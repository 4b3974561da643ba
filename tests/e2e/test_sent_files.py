"""A file in a reply goes unchanged, or the reply waits."""

import itertools
import struct
import zlib

import pytest
from conftest import CANARY
from documents import archive, docx, pdf, xlsx
from stage import reply_to

CARD = "4111 1111 1111 1111"
LINK = "https://example.net/x"
customers = (f"c{number}@example.com" for number in itertools.count())


def png(*chunks):
    header = (b"IHDR", struct.pack(">IIBBBBB", 1, 1, 8, 0, 0, 0, 0))
    all_chunks = (header, *chunks, (b"IDAT", zlib.compress(b"\0\0")), (b"IEND", b""))
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        for kind, data in all_chunks
    )


def jpeg(marker=b"\xe0", data=b"JFIF\0\1\1"):
    segment = b"\xff" + marker + struct.pack(">H", len(data) + 2) + data
    return b"\xff\xd8" + segment + b"\xff\xda\0\2picture\xff\0\xff\xd0data\xff\xd9"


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


CLEAN = {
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
    "tail.png": (png() + archive({"a.txt": LINK}), "link"),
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
