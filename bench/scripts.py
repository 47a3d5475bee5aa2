"""Clean tables of words in each script, in fonts that no network was trained on."""

from random import Random

from PIL import Image, ImageDraw, features

from bench.harness import Bench, Unavailable, goal
from edgetab import Recognizer
from training.fonts import covers, font

FONTS = {
    "en": "PT Serif", "fr": "PT Serif", "pl": "PT Serif", "vi": "Noto Sans Display", "el": "Noto Sans Display",
    "ru": "PT Serif", "uk": "Noto Sans Display", "zh_Hans": "AR PL UKai CN", "zh_Hant": "AR PL UKai TW",
    "ja": "IPAPGothic", "ko": "UnGraphic", "ar": "Scheherazade", "he": "Nachlieli CLM", "hi": "Sarai", "th": "Waree",
}  # fmt: skip
TABLES, ROWS, COLUMNS, COMMON_WORDS = 6, 8, 3, 5000


def scripts(bench: Bench) -> None:
    if bench.words is None or not features.check("raqm"):
        raise Unavailable("it needs --words, and FriBiDi")
    recognizer, rows = Recognizer().warm_up(), {}
    for language, family in FONTS.items():
        if not str(font(family, 20).getname()[0]).startswith(family):
            print(f"\nSkipped {language}: it needs the font {family}")
            continue
        words = (bench.words / f"{language}.txt").read_text("utf-8").split()[:COMMON_WORDS]
        words, rnd, wrong = [word for word in words if covers(family, word)], Random(language), list[bool]()
        for _ in range(bench.count(TABLES)):
            texts = [[_phrase(words, language, rnd) for _ in range(COLUMNS)] for _ in range(ROWS)]
            found = {cell.text.replace(" ", "") for cell in recognizer.run(_drawn(texts, family, rnd)).cells}
            wrong += [text.replace(" ", "") not in found for row in texts for text in row]
        rows[language] = {"wrong cells, %": 100 * sum(wrong) / len(wrong)}
    bench.report("Clean tables in each script", rows)
    goal("the worst share of wrong cells", max((row["wrong cells, %"] for row in rows.values()), default=0), at_most=5)


def _phrase(words: list[str], language: str, rnd: Random) -> str:
    text = ("" if language.startswith(("zh", "ja", "th")) else " ").join(rnd.choices(words, k=rnd.randint(1, 2)))
    return text.capitalize() if rnd.random() < 0.6 else text


def _drawn(texts: list[list[str]], family: str, rnd: Random) -> Image.Image:
    """Ruled, at 120 to 200 dpi for 10 points."""
    face = font(family, px := rnd.randint(17, 28), shaped=True)
    width, height = round(max(face.getlength(text) for row in texts for text in row)) + 2 * px, 2 * px
    picture = Image.new("L", (COLUMNS * width + 2 * px, ROWS * height + 2 * px), 255)
    pen = ImageDraw.Draw(picture)
    for row, line in enumerate(texts):
        for col, text in enumerate(line):
            x, y = px + col * width, px + row * height
            pen.rectangle((x, y, x + width, y + height), outline=0)
            pen.text((x + px / 2, y + 1.35 * px), text, 0, face, "ls")
    return picture
