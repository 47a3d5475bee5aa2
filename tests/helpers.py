"""Pictures, PDFs and tables for tests. Text is set in Pillow's own font, which is the same on every machine."""

import io
import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from reportlab.pdfgen.canvas import Canvas

from edgetab import Cell, Table
from edgetab.tools.labels import table_spans

ROOT = Path(__file__).parents[1]
SAMPLE_ROWS = [
    ["Region", "Product", "Units sold", "", "Revenue", "Change"],
    ["", "", "2025", "2026", "", ""],
    ["North", "Kiosks", "1,204", "1,390", "$412,500.00", "15.4%"],
    ["", "Scanners", "860", "795", "$96,350.50", "-7.6%"],
    ["South", "Kiosks", "640", "702", "$208,000.00", "9.7%"],
    ["", "Label printers", "75", "8", "$1,120.00", "-89.3%"],
    ["Total", "", "2,779", "2,895", "$717,970.50", "4.2%"],
]
ROWS = [
    ["Item", "Weight", "Price", "Stock"],
    ["Copper wire", "12.5", "340.00", "18"],
    ["Brass hinge", "0.75", "9.95", "240"],
    ["Steel rod", "31.2", "27.40", "65"],
    ["Rubber seal", "4.08", "3.25", "972"],
    ["Paper tray", "2.6", "48.90", "37"],
]
PROSE = (
    "The committee met again in the spring to review what had been done since the last report, and it found that "
    "most of the work was on time although the cost of materials had gone up by more than anyone had expected. "
)


class Sheet:
    """A table on a regular grid, which a test may draw more on."""

    def __init__(self, rows=ROWS, px=20, width=8.5, height=1.9, rules=True, font=None, pad=0.5):
        self.font = ImageFont.truetype(font, px) if font else ImageFont.load_default(px)
        self.px, self.width, self.height, self.words = px, round(width * px), round(height * px), []
        self.image = Image.new("L", (len(rows[0]) * self.width + 41, len(rows) * self.height + 41), 255)
        self.pen = ImageDraw.Draw(self.image)
        for (row, col), text in np.ndenumerate(np.array(rows, object)):
            x0, y0, _, y1 = box = self.box(row, col)
            if rules:
                self.pen.rectangle(box, outline=0)
            if text:
                self.write(x0 + pad * px, (y0 + y1) / 2, text)

    def box(self, row, col):
        return 20 + col * self.width, 20 + row * self.height, 20 + (col + 1) * self.width, 20 + (row + 1) * self.height

    def write(self, x, y, text, anchor="lm", tone=0):
        self.pen.text((x, y), text, tone, self.font, anchor)
        self.words.append((self.pen.textbbox((x, y), text, self.font, anchor), text))


def pdf(pages, rotation=0, password=None, font="Helvetica"):
    """Each page is a list of blocks: rows for a ruled table, or a number of lines of prose."""
    canvas = Canvas(buffer := io.BytesIO(), (595, 842), encrypt=password)
    for blocks in pages:
        canvas.setPageSize((842, 595) if rotation % 180 else (595, 842))
        canvas.setPageRotation(rotation)
        y = 780
        for block in blocks:
            canvas.setFont(font if isinstance(block, list) else "Helvetica", 10)
            if isinstance(block, int):
                for n in range(block):
                    canvas.drawString(70, y - 13 * n, (PROSE * 9)[37 * n % 200 :][:100].strip())
                y -= 13 * block + 20
                continue
            width = 450 / len(block[0])
            canvas.grid([70 + width * n for n in range(len(block[0]) + 1)], [y - 20 * n for n in range(len(block) + 1)])
            for (row, col), text in np.ndenumerate(np.array(block, object)):
                canvas.drawString(76 + width * col, y - 14 - 20 * row, text)
            y -= 20 * len(block) + 40
        canvas.showPage()
    canvas.save()
    return buffer.getvalue()


def table_of(rows, header_rows=1):
    cells = [
        Cell(r, c, 1, 1, (c, r, c + 1.0, r + 1.0), text) for r, row in enumerate(rows) for c, text in enumerate(row)
    ]
    return Table(len(rows), len(rows[0]), header_rows, 1.0, cells=cells)


def assert_tiles(spans):
    spans = table_spans(spans) if isinstance(spans, Table) else spans
    covered = np.zeros(spans[:, 2:].max(0, initial=0), int)
    for row, col, end_row, end_col in spans.tolist():
        assert row < end_row and col < end_col
        covered[row:end_row, col:end_col] += 1
    assert (covered == 1).all()
    assert spans[:, :2].tolist() == sorted(spans[:, :2].tolist())


def python(code, *arguments, **options):
    """Run code in a fresh interpreter, and return the finished process."""
    result = subprocess.run(
        [sys.executable, "-c", code, *map(str, arguments)], capture_output=True, text=True, **options
    )
    assert result.returncode == 0, result.stderr[-3000:]
    return result
