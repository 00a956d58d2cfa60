"""The taker's pages, before, during and after a sitting."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from accounts.models import Role
from accounts.permissions import SignedInRequest, role_required
from curation.images import image_response
from humanbaseline import feedback, sittings
from humanbaseline.deadline import GRACE_SECONDS
from humanbaseline.forms import FeedbackForm
from humanbaseline.invigilation import late_saves
from humanbaseline.models import MAX_ANSWER_LENGTH, MAX_WORKING_LENGTH, Sitting
from humanbaseline.papers import notices_for, paper_of, shows_image
from humanbaseline.reading import preview
from humanbaseline.views.gate import came_by_link, taker_page
from humanbaseline.views.sync import clock
from plumbing.errors import Refused


@require_safe
@role_required(Role.TAKER)
def mine(request: SignedInRequest) -> HttpResponse:
    return render(request, "humanbaseline/mine.html", {"sittings": sittings.sittings_of(request.user)})


@require_safe
@taker_page
def sit(request: HttpRequest, sitting: Sitting) -> HttpResponse:
    context: dict[str, Any] = {
        "sitting": sitting,
        "exam": sitting.exam,
        "by_link": came_by_link(request, sitting),
        "notices": notices_for(sitting),
        "grace": GRACE_SECONDS,
    }
    if sitting.started_at is None:
        context["obstacle"] = sittings.obstacle_to_starting(sitting)
        minutes_left = int(sitting.seconds_left // 60)
        is_cut_short = minutes_left < sitting.exam.minutes + sitting.all_extra_minutes
        context["minutes_left"] = minutes_left if is_cut_short else None
        return render(request, "humanbaseline/lobby.html", context)
    context["start"] = {"sitting": f"{sitting.pk}.{int(sitting.started_at.timestamp())}"}
    if not sittings.is_writing(sitting):
        context["sheets"] = sheets = _afterwards(sitting)
        is_promised = sitting.exam.shows_references and not sitting.void_reason
        context["awaits_references"] = is_promised and not all(each["reference"] for each in sheets)
        context["has_late_saves"] = late_saves().filter(sheet__sitting=sitting).exists()
        return render(request, "humanbaseline/finished.html", context)
    if not context["by_link"]:
        # Starts the session's two weeks again, so that it cannot run out during the exam.
        request.session.modified = True
    paper = paper_of(sitting)
    context["start"] |= clock(sitting)
    context["start"]["sheets"] = [
        {
            "position": sheet.position,
            "number": sheet.number,
            "text": sheet.text,
            "working": sheet.working,
            "reading": vars(preview(sheet.text, sheet.answer_type)),
        }
        for sheet in paper
    ]
    context |= {"paper": paper, "max_answer": MAX_ANSWER_LENGTH, "max_working": MAX_WORKING_LENGTH}
    return render(request, "humanbaseline/paper.html", context)


@require_POST
@taker_page
def start(request: HttpRequest, sitting: Sitting) -> HttpResponse:
    sittings.start(sitting, consents="consent" in request.POST)
    return redirect(sitting)


@require_safe
@taker_page
def image(request: HttpRequest, sitting: Sitting, digest: str) -> HttpResponseBase:
    if not shows_image(paper_of(sitting), digest):
        raise Http404
    return image_response(digest)


@require_POST
@taker_page
def give_feedback(request: HttpRequest, sitting: Sitting, position: int) -> HttpResponse:
    form = FeedbackForm(request.POST)
    if not form.is_valid():
        raise Refused(form.errors.as_text())
    feedback.give_feedback(sitting, position, **form.cleaned_data)
    return _after_feedback(request, sitting, position, "feedback")


@require_POST
@taker_page
def dispute(request: HttpRequest, sitting: Sitting, position: int) -> HttpResponse:
    feedback.dispute_reference(sitting, position, reason=request.POST.get("reason", ""))
    return _after_feedback(request, sitting, position, "reference")


def _after_feedback(request: HttpRequest, sitting: Sitting, position: int, part: str) -> HttpResponse:
    if "HX-Request" not in request.headers:
        return redirect(f"{sitting.get_absolute_url()}#problem-{position}")
    context = {
        "sitting": sitting,
        "exam": sitting.exam,
        "each": _afterwards(sitting)[position - 1],
        "is_saved": True,
    }
    return render(request, f"humanbaseline/parts/{part}.html", context)


def _afterwards(sitting: Sitting) -> list[dict[str, Any]]:
    references = feedback.references_for(sitting)
    sheets = sitting.sheets.select_related("answer__grade", "answer__ruling", "dispute").order_by("position")
    return [
        {
            "shown": shown,
            "sheet": sheet,
            "reading": preview(sheet.text, shown.answer_type),
            "reference": references.get(sheet.position),
        }
        for shown, sheet in zip(paper_of(sitting), sheets, strict=True)
    ]
