"""Searching a long list, and showing a page of it."""

from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest

from plumbing.surrogates import storable


def searched_for(request: HttpRequest) -> str:
    """What `?q=` asks for, in a form that any database takes."""
    return storable(request.GET.get("q", "")).strip()[:500]


def page_of(request: HttpRequest, rows: Any, *, size: int = 50) -> Page:
    """The page that `?page=` asks for. Show its links with `plumbing/pagination.html`."""
    return Paginator(rows, size).get_page(request.GET.get("page"))
