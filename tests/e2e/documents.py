"""Makes small documents of each format."""

import io
import struct
import zipfile
import zlib
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

FONTS = Path("/usr/share/fonts/truetype/liberation")
OOXML = "http://schemas.openxmlformats.org"
RELATIONS = f"{OOXML}/officeDocument/2006/relationships"
DRAWING = f'xmlns:a="{OOXML}/drawingml/2006/main" xmlns:r="{RELATIONS}"'


def archive(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as out:
        for name, content in files.items():
            out.writestr(name, content)
    return packed.getvalue()


def relations(**targets):
    entries = (
        f'<Relationship Id="{n}" Type="{RELATIONS}/{n}" Target="{t}"/>' for n, t in targets.items()
    )
    return f"<Relationships>{''.join(entries)}</Relationships>"


def package(namespaces, main, files=None, **parts):
    """Each part is (root element, content), and is related to the main one under its own name.

    So is each of `files`, which maps names to bytes.
    """
    others = files or {}
    files = {
        f"d/{name}.xml": f"<{root} {namespaces}>{content}</{root.split()[0]}>"
        for name, (root, content) in {"main": main, **parts}.items()
    }
    files["_rels/.rels"] = relations(officeDocument="/d/main.xml")
    targets = {name: f"{name}.xml" for name in parts} | {name: name for name in others}
    for name in ("main", "one"):
        files[f"d/_rels/{name}.xml.rels"] = relations(**targets)
    return archive(files | {f"d/{name}": content for name, content in others.items()})


def docx(body, styles="", **parts):
    namespaces = f'xmlns="{OOXML}/wordprocessingml/2006/main" xmlns:x="urn:example" {DRAWING}'
    return package(
        namespaces, ("document", f"<body>{body}</body>"), styles=("styles", styles), **parts
    )


def xlsx(sheet, styles="", state="visible", **parts):
    sheets = f'<sheets><sheet name="One" state="{state}" r:id="one"/></sheets>'
    namespaces = f'xmlns="{OOXML}/spreadsheetml/2006/main" {DRAWING}'
    return package(
        namespaces,
        ("workbook", sheets),
        one=("worksheet", sheet),
        styles=("styleSheet", styles),
        **parts,
    )


def pptx(shapes, attributes=""):
    slides = '<sldIdLst><sldId r:id="one"/></sldIdLst><sldSz cx="9000" cy="6000"/>'
    slide = (f"sld {attributes}", f"<cSld><spTree>{shapes}</spTree></cSld>")
    return package(
        f'xmlns="{OOXML}/presentationml/2006/main" {DRAWING}', ("presentation", slides), one=slide
    )


def open_document(kind, body, styles=""):
    content = (
        '<document-content xmlns="urn:oasis:names:tc:opendocument:xmlns:office:1.0">'
        f"<automatic-styles>{styles}</automatic-styles><body><{kind}>{body}</{kind}></body>"
        "</document-content>"
    )
    return archive(
        {"mimetype": f"application/vnd.oasis.opendocument.{kind}", "content.xml": content}
    )


def stream(content, entries=""):
    text = content if isinstance(content, str) else content.decode("latin-1")
    return f"<</Length {len(text)}{entries}>>\nstream\n{text}\nendstream"


def pdf(drawing, pages=1, font="", more=(), in_page="", in_catalog="", uses=""):
    """`font` is the dictionary of /G. The pages are the objects from 4 on, then comes `more`."""
    fonts = f"/F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>{font and f'/G<</Type/Font{font}>>'}"
    resources = f"/Resources<</Font<<{fonts}>>/ExtGState<</Clear<</ca 0>>>>{uses}>>"
    page = f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 3 0 R{resources}{in_page}>>"
    kids = " ".join(f"{4 + n} 0 R" for n in range(pages))
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{in_catalog}>>",
        f"<</Type/Pages/Count {pages}/Kids[{kids}]>>",
        stream(drawing),
        *[page] * pages,
        *more,
    ]
    text, index = "%PDF-1.7\n", ""
    for number, body in enumerate(objects, 1):
        index += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{body}\nendobj\n"
    size = len(objects) + 1
    trailer = (
        f"trailer<</Size {size}/Root 1 0 R/Info<</Title(GONE)>>>>\nstartxref\n{len(text)}\n%%EOF"
    )
    return f"{text}xref\n0 {size}\n0000000000 65535 f \n{index}{trailer}".encode("latin-1")


def renaming(letters):
    """A ToUnicode map, which names a text for each of these letters."""
    pairs = "".join(f"<{ord(c):02X}> <{t.encode('utf-16-be').hex()}> " for c, t in letters.items())
    return stream(f"begincmap {len(letters)} beginbfchar {pairs} endbfchar endcmap")


def pdf_with_group(drawing, grouped, opacity):
    """`grouped` is drawn as a transparency group, away from the page's corner."""
    inner = f"/ExtGState<</Dim<</ca {opacity}>>>>/XObject<</Group 6 0 R>>"
    form = "/Subtype/Form/BBox[40 600 300 700]"
    more = [
        stream("/Dim gs /Group Do", f"{form}/Resources<<{inner}>>"),
        stream(grouped, f"{form}/Group<</S/Transparency/I true>>"),
    ]
    return pdf(drawing + "/Dimmed Do", more=more, uses="/XObject<</Dimmed 5 0 R>>")


def pdf_in_hebrew(drawing):
    """/G has the Hebrew alphabet at the codes of ISO 8859-8."""
    names = "".join(f"/uni{0x5D0 + n:04X}" for n in range(27))
    font = (
        f"/Subtype/Type1/BaseFont/Own/Encoding<</Differences[224{names}]>>"
        f"/FirstChar 32/LastChar 250/Widths[{'600 ' * 219}]"
    )
    return pdf(drawing.encode("iso-8859-8"), font=font)


def pdf_in_own_font(text, letters):
    font = (
        "/Subtype/TrueType/BaseFont/Own/Encoding/WinAnsiEncoding/ToUnicode 6 0 R/FirstChar 32"
        f"/LastChar 126/Widths[{'600 ' * 95}]"
        "/FontDescriptor<</FontName/Own/Flags 32/FontFile2 5 0 R>>"
    )
    file = stream((FONTS / "LiberationMono-Regular.ttf").read_bytes())
    return pdf(f"BT /G 14 Tf 50 700 Td ({text}) Tj ET", font=font, more=[file, renaming(letters)])


def cjk_pdf(text):
    glyphs = (
        "/Subtype/CIDFontType0/BaseFont/Mincho/FontDescriptor<</Flags 6>>/W[231 389 500]"
        "/CIDSystemInfo<</Registry(Adobe)/Ordering(Japan1)/Supplement 2>>"
    )
    font = f"/Subtype/Type0/BaseFont/Mincho/Encoding/90ms-RKSJ-H/DescendantFonts[<<{glyphs}>>]"
    return pdf(f"BT /G 14 Tf 50 700 Td <{text.encode('cp932').hex()}> Tj ET", font=font)


def stored_rtf(rtf):
    return struct.pack("<II4sI", len(rtf) + 12, len(rtf), b"MELA", 0) + rtf


def outlook_msg(streams):
    """A compound file ([MS-CFB]) whose streams each fill 4096 bytes, so that none is small."""
    end, free = 0xFFFFFFFE, 0xFFFFFFFF
    streams = {"__properties_version1.0": b"", **streams}

    def entry(name, kind, right=free, child=free, start=end, size=0):
        title = (name + "\0").encode("utf-16-le")
        return struct.pack(
            "<64sHBBIII36xIQ", title, len(title), kind, 1, free, right, child, start, size
        )

    table, folder = [0xFFFFFFFD, 2, end], entry("Root Entry", 5, child=1)
    for number, name in enumerate(streams, 1):
        right = number + 1 if number < len(streams) else free
        folder += entry(name, 2, right, start=len(table), size=4096)
        table += [*range(len(table) + 1, len(table) + 8), end]
    header = struct.pack(
        "<8s16xHHHHH10xIIIIIIIII",
        bytes.fromhex("d0cf11e0a1b11ae1"),
        62,
        3,
        0xFFFE,
        9,
        6,
        1,
        1,
        0,
        4096,
        end,
        0,
        end,
        0,
        0,
    )
    return (
        header.ljust(512, b"\xff")
        + struct.pack(f"<{len(table)}I", *table).ljust(512, b"\xff")
        + folder.ljust(1024, b"\0")
        + b"".join(content.ljust(4096, b"\0") for content in streams.values())
    )


def winmail(name, content, rtf=b""):
    attributes = [(0x69002, bytes(14)), (0x18010, name.encode() + b"\0"), (0x6800F, content)]
    if rtf:
        body = stored_rtf(rtf + b" " * (-len(rtf) % 4))
        attributes.insert(0, (0x69003, struct.pack("<IIII", 1, 0x10090102, 1, len(body)) + body))
    return struct.pack("<IH", 0x223E9F78, 1) + b"".join(
        struct.pack("<BII", 2, kind, len(value)) + value + struct.pack("<H", sum(value) & 0xFFFF)
        for kind, value in attributes
    )


def png_file(*chunks):
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        for kind, data in (*chunks, (b"IEND", b""))
    )


def white_png(width, height):
    packer, row = zlib.compressobj(1), b"\0" + b"\xff" * (width // 8)
    pixels = b"".join(packer.compress(row) for _ in range(height)) + packer.flush()
    header = struct.pack(">IIBBBBB", width, height, 1, 0, 0, 0, 0)
    return png_file((b"IHDR", header), (b"IDAT", pixels))


def saved(picture, kind="PNG", **options):
    file = io.BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


def scanned_pdf(first, *others):
    return saved(first, "PDF", resolution=200, save_all=True, append_images=others)


def lettered(*lines, paper="white", size=(700, 260), mode="RGB", points=28):
    """Each line is a text, or a text and its colour."""
    picture = Image.new(mode, size, paper)
    font = ImageFont.truetype(str(FONTS / "LiberationSans-Regular.ttf"), points)
    for number, line in enumerate(lines):
        text, ink = (line, "black") if isinstance(line, str) else line
        ImageDraw.Draw(picture).text((20, 20 + 2 * points * number), text, ink, font)
    return picture


def tabled(*rows):
    """A table without rules. A cell may have several lines."""
    picture = Image.new("RGB", (1500, 120 * len(rows) + 60), "white")
    font = ImageFont.truetype(str(FONTS / "LiberationSans-Regular.ttf"), 28)
    for down, cells in enumerate(rows):
        for across, text in enumerate(cells):
            ImageDraw.Draw(picture).text((40 + 350 * across, 40 + 70 * down), text, "black", font)
    return picture


def tilted(picture, degrees):
    return picture.rotate(degrees, Image.BICUBIC, expand=True, fillcolor=picture.getpixel((0, 0)))


def formatted_cell(value, code):
    formats = (
        f"<numFmts><numFmt numFmtId='170' formatCode='{code}'/></numFmts>"
        '<cellXfs><xf/><xf numFmtId="170"/></cellXfs>'
    )
    return xlsx(f'<sheetData><row><c s="1"><v>{value}</v></c></row></sheetData>', formats)


def office_picture(name, width=6_000_000, height=2_200_000, fill=""):
    size = f'<spPr><a:xfrm><a:ext cx="{width}" cy="{height}"/></a:xfrm></spPr>'
    return f'<pic><blipFill><a:blip r:embed="{name}"/>{fill}</blipFill>{size}</pic>'
