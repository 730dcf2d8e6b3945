"""Bytes to text."""

from typing import NamedTuple

from ritornello.errors import FormatError

# A few labels are too little to tell code pages apart, and offering more makes short Western files go wrong.
_DETECTED = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")

CODE_PAGES = {
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp874": "Thai",
    "cp932": "Japanese",
    "gb18030": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "cp949": "Korean",
    "mac_roman": "Western, from a Mac",
    "cp850": "Western, from DOS",
}
"""For a person to choose from."""


class UnknownEncoding(FormatError):
    """The bytes don't say which characters they stand for, so the person must."""


class Text(NamedTuple):
    characters: str
    """With every line ending as a line feed."""
    assumed: bool
    """It isn't Unicode, and was taken to be in the Western Windows code page."""


def decode(content: bytes, encoding: str | None = None) -> Text:
    import chardet

    name = encoding or chardet.detect(content, include_encodings=_DETECTED)["encoding"]
    if name is None:
        raise FormatError("it isn't an annotation in a known format: it holds binary data or control codes.")
    try:
        characters = content.decode(name)
    except UnicodeError as error:
        raise UnknownEncoding(
            f"its text isn't in the encoding {name}. Save it as UTF-8, or name its encoding."
        ) from error
    except LookupError as error:
        raise UnknownEncoding(f"there is no text encoding called {name!r}.") from error
    characters = characters.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return Text(characters, assumed=not encoding and "1252" in name and not content.isascii())
