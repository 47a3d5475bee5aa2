import io
import struct
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps

from edgetab import EdgetabError
from edgetab.io.images import SAMPLE
from tests.helpers import SAMPLE_ROWS


def saved(image, kind, **options):
    image.save(buffer := io.BytesIO(), kind, **options)
    return buffer.getvalue()


def turned_by_exif(image, kind):
    (exif := Image.Exif())[0x0112] = 6
    return saved(image.rotate(90, expand=True), kind, exif=exif)


def on_transparency(image, tone):
    return saved(Image.merge("LA", (Image.new("L", image.size, tone), ImageOps.invert(image))), "PNG")


FORMS = {
    "jpeg": lambda image: saved(image.convert("RGB"), "JPEG", quality=75, progressive=True),
    "cmyk jpeg": lambda image: saved(image.convert("CMYK"), "JPEG", quality=90),
    "tiff": lambda image: saved(image, "TIFF", compression="tiff_lzw"),
    "fax tiff": lambda image: saved(
        image.resize(np.multiply(image.size, 2).tolist(), 3).point(lambda v: 255 * (v > 160), "1"),
        "TIFF",
        compression="group4",
    ),
    "bmp": lambda image: saved(image, "BMP"),
    "avif": lambda image: saved(image, "AVIF", quality=90, speed=10),
    "jpeg 2000": lambda image: saved(image, "JPEG2000"),
    "jpeg that mentions a pdf": lambda image: saved(image, "JPEG", quality=90, comment="from %PDF-1.7"),
    "alpha of zeros": lambda image: np.dstack([np.asarray(image)] * 3 + [np.zeros(image.size[::-1], np.uint8)]),
    "floats with an alpha of one": lambda image: np.dstack([np.asarray(image)] * 3 + [np.ones(image.size[::-1])]),
    "webp": lambda image: saved(image, "WEBP"),
    "palette": lambda image: saved(image.convert("RGB").quantize(16), "PNG"),
    "16 bits": lambda image: saved(Image.fromarray(np.asarray(image).astype(np.uint16) * 257), "PNG"),
    "12 bits in 16": lambda image: np.asarray(image).astype(np.uint16) * 16,
    "black on transparent": lambda image: on_transparency(image, 0),
    "white on transparent": lambda image: on_transparency(image, 255),
    "exif jpeg": lambda image: turned_by_exif(image, "JPEG"),
    "exif tiff": lambda image: turned_by_exif(image, "TIFF"),
    "light on dark": ImageOps.invert,
    "faded": lambda image: image.point(lambda v: 130 + v // 3),
    "pillow": lambda image: image.convert("RGBA"),
    "bgr": lambda image: cv2.imread(str(SAMPLE)),
    "strided": lambda image: cv2.imread(str(SAMPLE))[..., ::-1],
    "floats": lambda image: np.asarray(image) / 255,
    "open file": lambda image: io.BytesIO(SAMPLE.read_bytes()),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_alike(recognizer, form):
    with Image.open(SAMPLE) as image:
        table = recognizer.run(FORMS[form](image))
        (found,) = recognizer.extract(FORMS[form](image))
    assert table.to_rows() == found.to_rows() == SAMPLE_ROWS
    assert table.bbox[2] > table.bbox[3]


def test_a_path_may_be_any_text_with_any_extension(recognizer, tmp_path):
    (path := tmp_path / "表 größe.jpg").write_bytes(SAMPLE.read_bytes())
    table = recognizer.run(str(path), text=False)
    assert (table.n_rows, table.source) == (7, str(path))


def png_that_claims(width, height):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    head = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + head + chunk(b"IDAT", zlib.compress(bytes(width * 20))) + chunk(b"IEND", b"")


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("no such file.png", "No such file"),
        (".", "directory"),
        (b"", "damaged"),
        (b"Item,Price\n", "not a PNG"),
        (SAMPLE.read_bytes()[:3000], "truncated"),
        (png_that_claims(9000, 9000), "80,000,000 pixels"),
        (png_that_claims(60_000, 60_000), "80,000,000 pixels"),
        (None, "cv2.imread"),
        (np.zeros((3, 40, 40)), "not an image"),
        (np.zeros((0, 5), np.uint8), "not an image"),
        (np.full((9, 9), np.nan), "NaN"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_names_its_cause(recognizer, source, cause):
    with pytest.raises(EdgetabError, match=cause):
        recognizer.run(source)
    with pytest.raises(EdgetabError, match=cause):
        list(recognizer.extract(source))


def test_run_never_drops_pages(recognizer):
    with Image.open(SAMPLE) as image:
        tiff = saved(image, "TIFF", save_all=True, append_images=[Image.new("L", (500, 700), 255), image])
    with pytest.raises(EdgetabError, match="3 pages"):
        recognizer.run(tiff)
    assert [(table.page, table.to_rows()) for table in recognizer.extract(tiff)] == [(1, SAMPLE_ROWS), (3, SAMPLE_ROWS)]
