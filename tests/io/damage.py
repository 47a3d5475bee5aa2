"""Damaged files for tests."""

import io

from PIL import Image

_STRIP_OFFSETS = 273


def tiff(pages, compression="tiff_lzw", **options):
    pages[0].save(
        buffer := io.BytesIO(), "TIFF", save_all=True, append_images=pages[1:], compression=compression, **options
    )
    return buffer.getvalue()


def tiff_with_bad_pages(pages, numbers, compression="tiff_lzw"):
    data = bytearray(tiff(pages, compression))
    with Image.open(io.BytesIO(bytes(data))) as image:
        for number in numbers:
            image.seek(number - 1)
            start = image.tag_v2[_STRIP_OFFSETS][0] + 100
            data[start : start + 100] = b"\x01\x00\xff\x00" * 25
    return bytes(data)
