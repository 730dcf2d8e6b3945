"""Bytes to text."""

from charset_normalizer import from_bytes

from ritornello.formats.source import Source, UnknownEncoding


def decode(source: Source) -> str:
    match = from_bytes(source.content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=9).best()
    if match is None:
        raise UnknownEncoding("it isn't text in a known encoding.")
    return str(match).replace("\r\n", "\n").replace("\r", "\n")
