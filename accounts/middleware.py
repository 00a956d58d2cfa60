"""Showing each person their own language and time zone."""

from functools import cache
from urllib.parse import unquote
from zoneinfo import available_timezones

from django.http import HttpRequest, HttpResponse
from django.utils import timezone, translation
from django.utils.deprecation import MiddlewareMixin

from accounts.models import User

known_time_zones = cache(available_timezones)


class ViewerMiddleware(MiddlewareMixin):
    def process_request(self, request: HttpRequest) -> None:
        if language := getattr(request.user, "language", ""):
            translation.activate(language)
            request.LANGUAGE_CODE = language
        elif isinstance(request.user, User) and request.user.browser_language != request.LANGUAGE_CODE:
            request.user.browser_language = request.LANGUAGE_CODE
            request.user.save(update_fields=["browser_language"])
        # The cookie holds the browser's own zone.
        zone = getattr(request.user, "time_zone", "") or unquote(request.COOKIES.get("time_zone", ""))
        timezone.activate(zone if zone in known_time_zones() else "UTC")

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        # Pages hold unpublished problems, so no proxy or shared computer may keep them.
        response.headers.setdefault("Cache-Control", "private, no-store")
        return response
