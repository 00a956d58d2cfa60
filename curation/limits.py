"""How large one problem can be. Imports no Django."""

# The statement, the solution.
MAX_TEXT_LENGTH = 200_000
# An answer, a choice, the source, a symbol's meaning.
MAX_LINE_LENGTH = 10_000
MAX_TITLE_LENGTH = 300
# A domain, a difficulty, a tag.
MAX_NAME_LENGTH = 100
# Symbols, accepted answers, aliases, tags, co-authors.
MAX_ITEMS = 200
MAX_CHOICES = 26
# All the fields of an unsaved edit. Above the rest, so that a text too long to save is still kept.
MAX_UNSAVED_LENGTH = 2_000_000

_LONGEST = {
    "statement": MAX_TEXT_LENGTH,
    "solution": MAX_TEXT_LENGTH,
    "title": MAX_TITLE_LENGTH,
    "tags": MAX_NAME_LENGTH,
}


def longest_text_in(field: str) -> int:
    return _LONGEST.get(field, MAX_LINE_LENGTH)
