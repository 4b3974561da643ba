"""Makes small documents of each format."""

import io
import struct
import zipfile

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


def package(namespaces, main, **parts):
    """Each part is (root element, content), and is related to the main one under its own name."""
    files = {
        f"d/{name}.xml": f"<{root} {namespaces}>{content}</{root.split()[0]}>"
        for name, (root, content) in {"main": main, **parts}.items()
    }
    files["_rels/.rels"] = relations(officeDocument="/d/main.xml")
    files["d/_rels/main.xml.rels"] = relations(**{name: f"{name}.xml" for name in parts})
    return archive(files)


def docx(body, styles="", **parts):
    namespaces = f'xmlns="{OOXML}/wordprocessingml/2006/main" xmlns:x="urn:example" {DRAWING}'
    return package(
        namespaces, ("document", f"<body>{body}</body>"), styles=("styles", styles), **parts
    )


def xlsx(sheet, styles="", state="visible"):
    sheets = f'<sheets><sheet name="One" state="{state}" r:id="one"/></sheets>'
    namespaces = f'xmlns="{OOXML}/spreadsheetml/2006/main" {DRAWING}'
    return package(
        namespaces, ("workbook", sheets), one=("worksheet", sheet), styles=("styleSheet", styles)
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


def pdf(drawing, pages=1):
    resources = (
        "/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>/ExtGState<</Clear<</ca 0>>>>"
    )
    page = (
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 3 0 R/Resources<<{resources}>>>>"
    )
    kids = " ".join(f"{4 + n} 0 R" for n in range(pages))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {pages}/Kids[{kids}]>>",
        f"<</Length {len(drawing)}>>\nstream\n{drawing}\nendstream",
        *[page] * pages,
    ]
    text, index = "%PDF-1.7\n", ""
    for number, body in enumerate(objects, 1):
        index += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{body}\nendobj\n"
    size = len(objects) + 1
    trailer = (
        f"trailer<</Size {size}/Root 1 0 R/Info<</Title(GONE)>>>>\nstartxref\n{len(text)}\n%%EOF"
    )
    return f"{text}xref\n0 {size}\n0000000000 65535 f \n{index}{trailer}".encode()


def winmail(name, content):
    attributes = [(0x69002, bytes(14)), (0x18010, name.encode() + b"\0"), (0x6800F, content)]
    return struct.pack("<IH", 0x223E9F78, 1) + b"".join(
        struct.pack("<BII", 2, kind, len(value)) + value + struct.pack("<H", sum(value) & 0xFFFF)
        for kind, value in attributes
    )
