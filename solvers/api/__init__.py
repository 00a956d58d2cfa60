from django.urls import path

from solvers.api import runs, setup
from solvers.runs import ACTIONS

app_name = "solvers-api"
urlpatterns = [
    path("endpoints/", setup.Endpoints.as_view(), name="endpoints"),
    path("endpoints/<int:pk>/", setup.OneEndpoint.as_view(), name="endpoint"),
    path("models/", setup.Models.as_view(), name="models"),
    path("models/<int:pk>/", setup.OneModel.as_view(), name="model"),
    path("runs/", runs.Runs.as_view(), name="runs"),
    path("runs/estimate/", runs.EstimateRun.as_view(), name="estimate"),
    path("runs/<int:pk>/", runs.OneRun.as_view(), name="run"),
    *[path(f"runs/<int:pk>/{name}/", runs.Steer.as_view(move=name), name=f"{name}_run") for name in ACTIONS],
    path("attempts/", runs.Attempts.as_view(), name="attempts"),
    path("attempts/<int:pk>/", runs.OneAttempt.as_view(), name="attempt"),
    path("answers/import/", runs.ImportAnswers.as_view(), name="import_answers"),
    path("answers/imports/", runs.Imports.as_view(), name="imports"),
    path("answers/imports/<int:pk>/", runs.OneImport.as_view(), name="import"),
]
