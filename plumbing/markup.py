"""Markdown with LaTeX, as HTML that is safe whoever wrote it."""

import re
from collections.abc import Callable, Sequence
from html import escape

import nh3
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict

from plumbing.mathspans import math_spans

# Formulas are lifted out before Markdown sees their underscores; these private-use marks keep their places.
_MARKS = re.compile("[\ue000\ue001\ud800-\udfff]")
_PLACE = re.compile("\ue000(\\d+)\ue001")
_IMAGE_SOURCE = re.compile(r"image:([0-9a-f]{64})")

_markdown = MarkdownIt("commonmark", {"html": False}).enable("table").disable("code")
_cleaner = nh3.Cleaner(
    attributes={"a": {"href"}, "img": {"src", "alt"}, "ol": {"start"}},
    allowed_classes={"span": {"math", "display"}},
    url_schemes={"http", "https", "mailto"},
)


def render_markdown(text: str, *, image_url: Callable[[str], str] | None = None) -> SafeString:
    """`image_url` maps a stored image's digest to its address. Any other image is shown as its text."""
    text = _MARKS.sub("\ufffd", text)
    formulas: list[str] = []
    pieces: list[str] = []
    position = 0
    for span in math_spans(text, bare_boxes=True):
        pieces.append(f"{text[position : span.start]}\ue000{len(formulas)}\ue001")
        formulas.append(_formula(span.latex, display=span.display))
        position = span.end
    pieces.append(text[position:])
    html = _markdown.render("".join(pieces), {"image_url": image_url})

    def restore(place: re.Match[str]) -> str:
        # A character reference such as &#xe000; can spell a mark that we did not set.
        return formulas[int(place[1])] if len(place[1]) < 9 and int(place[1]) < len(formulas) else ""

    return mark_safe(_cleaner.clean(_PLACE.sub(restore, html)))


def render_latex(latex: str, *, display: bool = False) -> SafeString:
    """One formula, with or without its delimiters."""
    latex = _MARKS.sub("\ufffd", latex).strip()
    spans = list(math_spans(latex))
    if len(spans) == 1 and spans[0].end - spans[0].start == len(latex):
        latex = spans[0].latex
    elif any(not span.latex.startswith(r"\begin") for span in spans):
        return render_markdown(latex)
    return mark_safe(_formula(latex, display=display) if latex else "")


def _formula(latex: str, *, display: bool) -> str:
    return f'<span class="{"math display" if display else "math"}">{escape(latex.strip())}</span>'


def _image(renderer: RendererHTML, tokens: Sequence[Token], index: int, _: OptionsDict, env: EnvType) -> str:
    description = escape(_PLACE.sub("", tokens[index].content))
    stored = _IMAGE_SOURCE.fullmatch(str(tokens[index].attrs["src"]))
    if stored and env["image_url"]:
        return f'<img src="{escape(env["image_url"](stored[1]))}" alt="{description}">'
    return f"[{description}]"


def _heading(renderer: RendererHTML, tokens: Sequence[Token], index: int, *_: object) -> str:
    # A text's headings must not outrank those of the page around it.
    return "<p><strong>" if tokens[index].nesting == 1 else "</strong></p>"


_markdown.add_render_rule("image", _image)
_markdown.add_render_rule("heading_open", _heading)
_markdown.add_render_rule("heading_close", _heading)
