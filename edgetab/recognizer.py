"""The object that users load once and call for each picture."""

from dataclasses import replace

from edgetab.backends import choose_backend
from edgetab.files import StrPath
from edgetab.image import ImageSource, load_image, to_grey
from edgetab.reading import fill, sight
from edgetab.table import Backdrop, Table
from edgetab.text.words import WordSource, parse_words
from edgetab.toolkit import STRUCTURE_FAMILIES, Toolkit, open_model
from edgetab.view import View


class Recognizer:
    def __init__(self, model: StrPath = "fasttab", *, backend: str | None = None, threads: int | None = None, ocr_model: StrPath | None = None) -> None:
        chosen = [open_model(model, STRUCTURE_FAMILIES), *([open_model(ocr_model, ["ppocr"])] if ocr_model else [])]
        self._tools = Toolkit(choose_backend(chosen[0].runtime, backend, threads), chosen)
        self._tools.fasttab()

    def run(self, image: ImageSource, *, text: bool = True, words: WordSource | None = None) -> Table:
        grey = to_grey(load_image(image))
        table = fill(self._tools, sight(self._tools, View(grey)), text, None if words is None else parse_words(words))
        return replace(table, backdrop=Backdrop(grey))
