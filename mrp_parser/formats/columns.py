"""Which column of a table, or field of a JSON object, has the text, and which has the id."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from mrp_parser.errors import InputError

_TEXT = re.compile(r"text|sentence|input")
_ID = re.compile(r"id|(sent|sentence|text)[ _-]?id")
_NAMES_SHOWN = 6


class Columns(NamedTuple):
    """As the user has named them. None stands for one of the usual names."""

    text: str | None = None
    id: str | None = None

    def has_text(self, names: Sequence[str]) -> bool:
        return bool(_matching(names, self.text, _TEXT))

    def has_id(self, names: Sequence[str]) -> bool:
        return bool(_matching(names, self.id, _ID))

    def find(self, names: Sequence[str]) -> tuple[int, int | None]:
        """The places of the text and of any id among `names`. Raises `InputError`."""
        texts, ids = _matching(names, self.text, _TEXT), _matching(names, self.id, _ID)
        if len(texts) != 1:
            raise unclear(names)
        if self.id and not ids:
            cause = f"{self.id!r} is not among {_listed(names)}; choose another --id-column"
            raise InputError(cause)
        # Beside "id", a "text_id" is more likely the document's.
        return texts[0], min(ids, key=lambda place: len(names[place].strip()), default=None)


def unclear(names: Sequence[str], advice: str = "") -> InputError:
    return InputError(f"which of {_listed(names)} is the text? Name it with --text-column{advice}")


def _matching(names: Sequence[str], chosen: str | None, usual: re.Pattern[str]) -> list[int]:
    if chosen in names:
        return [names.index(chosen)]
    pattern = re.compile(re.escape(chosen.strip().lower())) if chosen else usual
    return [place for place, name in enumerate(names) if pattern.fullmatch(name.strip().lower())]


def _listed(names: Sequence[str]) -> str:
    shown = [repr(name if len(name) <= 20 else name[:19] + "…") for name in names[:_NAMES_SHOWN]]
    return ", ".join(shown + ["…"] * (len(names) > _NAMES_SHOWN)) or "no fields"
