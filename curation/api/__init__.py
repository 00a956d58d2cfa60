from django.urls import path
from rest_framework.routers import SimpleRouter

from curation.api.campaign import CampaignSettings
from curation.api.importing import ProblemImport
from curation.api.problems import Problems

_router = SimpleRouter()
_router.register("problems", Problems, basename="problem")

app_name = "curation-api"
urlpatterns = [
    path("problems/import/", ProblemImport.as_view(), name="import"),
    *_router.urls,
    path("campaign/", CampaignSettings.as_view(), name="campaign"),
]
