"""What every API route shares: paging, throttling, and JSON in and out."""

from typing import IO, Any

from django.core.cache.backends.locmem import LocMemCache
from rest_framework import exceptions, pagination, parsers, renderers, throttling


class Pagination(pagination.PageNumberPagination):
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 1000


class Throttle(throttling.UserRateThrottle):
    # Each web process counts for itself. A shared count would make every request, a read too, a write
    # to the database, which on SQLite waits behind any import.
    cache = LocMemCache("throttle", {"OPTIONS": {"MAX_ENTRIES": 20_000}})


class JSONRenderer(renderers.JSONRenderer):
    # Stored model replies can hold half a surrogate pair, which only an escape can carry.
    ensure_ascii = True


class JSONParser(parsers.JSONParser):
    def parse(self, stream: IO[Any], media_type: str | None = None, parser_context: Any = None) -> Any:
        try:
            return super().parse(stream, media_type, parser_context)
        except RecursionError as error:
            raise exceptions.ParseError("The JSON is nested too deeply.") from error
