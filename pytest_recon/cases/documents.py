"""A packet kept in a file of its own: text, or a PDF with a text layer."""

import io
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import ReconError
from ..files import read_bytes, read_saved_text

if TYPE_CHECKING:
    from pypdf import PageObject

MAX_PACKET_CHARACTERS = 20_000_000
MAX_PAGES = 2_000
# Images, and the strokes of outlined or handwritten letters. A rectangle is a background or a clip.
_DRAWING = frozenset({b"Do", b"INLINE IMAGE", b"sh", b"scn", b"l", b"c", b"v", b"y"})
_MOST_BOXES = 10


def read_document(path: Path) -> str:
    text = _read_pdf(path) if path.suffix.lower() == ".pdf" else read_saved_text(path)
    if not text.strip():
        raise ReconError(f"{path}: this document is empty. Replace it, or leave it out.")
    if text.startswith("%PDF-"):
        raise ReconError(f"{path}: this is a PDF. End its name in .pdf.")
    if len(text) > MAX_PACKET_CHARACTERS:
        raise ReconError(f"{path}: {too_long()}")
    return text


def too_long() -> str:
    return f"the packet is over the limit of {MAX_PACKET_CHARACTERS:,} characters. Split it."


def _read_pdf(path: Path) -> str:
    pages = _pdf_pages(path)
    # A packet with a page missing would be scored as if the reader had seen all of it.
    if scans := [str(number) for number, text in enumerate(pages, 1) if text is None]:
        listed = ", ".join(scans[:10]) + (", ..." if len(scans) > 10 else "")
        where = "this PDF has" if len(scans) == len(pages) else f"page {listed} of this PDF has"
        raise ReconError(
            f"{path}: {where} no text layer, as a scan has none. Run it through OCR (such as "
            "ocrmypdf), and remove pages that have no words."
        )
    # A broken font map can yield half of a surrogate pair, which no file or request can hold.
    return "\n\n".join(filter(None, pages)).encode(errors="replace").decode()


def _pdf_pages(path: Path) -> list[str | None]:
    from pypdf import PdfReader
    from pypdf.errors import FileNotDecryptedError

    data = io.BytesIO(read_bytes(path))
    texts: list[str | None] = []
    try:
        pages, size = PdfReader(data).pages, 0
        if len(pages) <= MAX_PAGES:
            for page in pages:
                texts.append(_page_text(page))
                if (size := size + len(texts[-1] or "")) > MAX_PACKET_CHARACTERS:
                    break
            return texts
    except FileNotDecryptedError:
        raise ReconError(f"{path}: this PDF needs a password. Save a copy without one.") from None
    except Exception as error:  # pypdf meets a damaged file with errors of any class
        cure = "Export it again, or save its text as .txt."
        raise ReconError(f"{path}: cannot be read as a PDF ({error!s:.80}). {cure}") from None
    raise ReconError(f"{path}: this PDF is over the limit of {MAX_PAGES:,} pages. Split it.")


def _page_text(page: "PageObject") -> str | None:
    """Empty for a blank page, and None for one that shows something but has no text."""
    if (text := page.extract_text()).strip():
        return text
    content = page.get_contents()
    operators = [] if content is None else [operator for _, operator in content.operations]
    is_drawn = not _DRAWING.isdisjoint(operators) or operators.count(b"re") > _MOST_BOXES
    return None if is_drawn or page.annotations else ""
