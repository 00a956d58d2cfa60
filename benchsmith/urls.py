from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.urls import URLPattern, URLResolver, include, path
from django.views.generic import RedirectView
from django.views.i18n import set_language
from drf_spectacular.views import SpectacularAPIView

from benchsmith import views

urlpatterns: list[URLPattern | URLResolver] = [
    # First, as an exam's saves come hundreds a second, and each route tried before theirs costs time.
    path("", include("humanbaseline.urls")),
    path("", views.home, name="home"),
    path("language/", login_not_required(set_language), name="set_language"),
    path("status/", views.status, name="status"),
    path("api/", views.api_reference, name="api_reference"),
    path("api/v1/schema/", SpectacularAPIView.as_view(), name="api_schema"),
    # An address decides which invitations and rosters apply to an account, so nobody picks their own.
    path("account/email/", RedirectView.as_view(pattern_name="accounts:profile")),
    path("account/", include("allauth.urls")),
    *[path("", include(f"{app}.urls")) for app in settings.PROJECT_APPS if app != "humanbaseline"],
    *[path("api/v1/", include(f"{app}.api")) for app in settings.PROJECT_APPS],
]
handler404, handler500 = views.not_found, views.server_error
