"""A position in a list of tokens."""

from scoring import limits
from scoring.errors import Unreadable
from scoring.messages import gettext_noop as _
from scoring.notation.tokens import Token

OPENERS, CLOSERS = ("{", "open", "begin"), ("}", "close", "end")
_LOOK_AHEAD = 8


class Cursor:
    def __init__(self, tokens: list[Token]) -> None:
        end = Token("end of text", "", tokens[-1].start + len(tokens[-1].text) if tokens else 0)
        self.tokens = tokens + [end] * _LOOK_AHEAD
        self.at = 0
        self.token = self.tokens[0]
        self.depth = 0

    def peek(self, ahead: int = 1) -> Token:
        return self.tokens[self.at + ahead]

    def rest(self) -> list[Token]:
        return self.tokens[self.at : -_LOOK_AHEAD]

    def take(self) -> Token:
        token = self.token
        if token.kind == "end of text":
            raise self.unexpected()
        self.at += 1
        self.token = self.tokens[self.at]
        return token

    def accept(self, kind: str) -> bool:
        return self.token.kind == kind and bool(self.take())

    def expect(self, kind: str) -> Token:
        if self.token.kind != kind:
            raise self.unexpected()
        return self.take()

    def move_to(self, at: int) -> None:
        self.at, self.token = at, self.tokens[at]

    def take_digit(self) -> str:
        """One digit of a number, as LaTeX takes it in `\\frac12`."""
        token = self.token
        rest = token.text[1:].removeprefix(r"\,").lstrip()
        if not (token.text[0] + rest[:1]).isdecimal() or not rest:
            return self.take().text
        self.token = self.tokens[self.at] = Token("number", rest, token.start + 1)
        return token.text[0]

    def group_end(self, at: int) -> int:
        """The index of the token that closes the group opened at this one."""
        depth = 0
        for index in range(at, len(self.tokens)):
            kind = self.tokens[index].kind
            depth += (kind in OPENERS) - (kind in CLOSERS)
            if depth <= 0:
                return index
        raise Unreadable(_("A bracket is never closed"), self.tokens[at].start)

    def take_argument(self) -> list[Token]:
        """The tokens of a braced group, or the next token alone."""
        if self.token.kind != "{":
            return [self.take()]
        first, last = self.at, self.group_end(self.at)
        self.move_to(last + 1)
        return self.tokens[first + 1 : last]

    def descend(self) -> None:
        self.depth += 1
        if self.depth > limits.NESTING:
            raise Unreadable(
                _("Nesting is past the limit of {} levels").format(limits.NESTING), self.token.start
            )

    def unexpected(self) -> Unreadable:
        token = self.token
        if token.kind == "end of text":
            return Unreadable(_("The expression ends too soon"), token.start)
        if token.kind == "unknown":
            return Unreadable(_("“{}” is not known notation").format(token.text), token.start)
        return Unreadable(_("“{}” cannot stand here").format(token.text or token.kind), token.start)
