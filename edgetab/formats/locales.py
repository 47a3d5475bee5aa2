"""What Babel knows about how the world writes numbers and dates. Babel is imported only when it is asked."""

from typing import TYPE_CHECKING

from edgetab.errors import EdgetabError

if TYPE_CHECKING:
    from babel import Locale


def parse_locale(name: str) -> "Locale":
    """Return the locale with a name like "de", "en_GB" or "pt-BR", or raise an EdgetabError."""
    from babel import Locale, UnknownLocaleError

    try:
        return Locale.parse(str(name).replace("-", "_"))
    except (ValueError, UnknownLocaleError) as error:
        raise EdgetabError(f"There is no locale {name!r}. Name one like 'de', 'en_GB' or 'pt-BR'.") from error
