"""Half a surrogate pair, and NUL. Python and JSON hold both; UTF-8 refuses one, and PostgreSQL both."""

import re

SURROGATE = re.compile("[\ud800-\udfff]")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def storable(text: str) -> str:
    """The text with U+FFFD for each of them, as a browser would show it."""
    return _UNSTORABLE.sub("\ufffd", text)
