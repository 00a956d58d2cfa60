"""What is answered or refused before a request reaches a page."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

from benchsmith.health import readiness


class HealthMiddleware(MiddlewareMixin):
    """First in line, as a probe comes over plain HTTP and under any host name."""

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        if request.path != "/healthz":
            return None
        parts = readiness()
        if "web" in request.GET:
            parts = {"database": parts["database"]}
        return JsonResponse(parts, status=200 if all(parts.values()) else 503)


class RequestLimitMiddleware(MiddlewareMixin):
    """Refuses an oversized request by its declared length, before any of it is read."""

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        is_upload = request.content_type == "multipart/form-data" and _has_credentials(request)
        limit = settings.MAX_UPLOAD_BYTES if is_upload else settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        length = request.headers.get("Content-Length", "")
        if length.isdecimal() and int(length) > limit:
            detail = _("The request is larger than the limit of %(megabytes)s MB.") % {
                "megabytes": limit >> 20
            }
            return JsonResponse({"detail": detail}, status=413)
        return None


def _has_credentials(request: HttpRequest) -> bool:
    # The API checks a token before it reads the body. A page's CSRF check reads the body first.
    has_token = "Authorization" in request.headers and request.path.startswith("/api/v1/")
    return has_token or "_auth_user_id" in request.session
