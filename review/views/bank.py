"""The bank, and acting on many of its problems at once."""

from django.contrib import messages
from django.db.models import Count, Q, QuerySet
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST, require_safe

from accounts.models import Role, User
from accounts.permissions import SignedInRequest, role_required
from curation.access import visible_problems
from curation.filters import ProblemFilter
from curation.models import BANK_STATES, Finding, Problem, State
from plumbing.errors import Refused
from review import bank
from review.doubts import SUSPECT_REFERENCE, grave_findings, open_doubts, standing_advice
from review.forms import whole_number
from review.models import AnswerClass
from review.models.translations import LANGUAGE_NAMES
from review.translations import request_translations
from review.views.listing import page_of_matches

_NAMED_IN_A_MESSAGE = 10


def _concerns() -> dict[str, tuple[str, Q]]:
    def among(rows: QuerySet) -> Q:
        return Q(pk__in=rows.values("problem"))

    return {
        "": (_("Any readiness"), Q()),
        "none": (_("Nothing holds it back"), ~among(grave_findings())),
        "any": (_("Something holds it back"), among(grave_findings())),
        "doubt": (_("In doubt"), among(open_doubts())),
        "exam": (_("Open exam feedback"), among(Finding.objects.open().filter(origin=Finding.Origin.EXAM))),
        "suspect": (_("Suspect reference"), among(Finding.objects.open().filter(kind=SUSPECT_REFERENCE))),
        "advice": (_("Reopening advised"), among(standing_advice())),
        "ruling": (_("Answers await a ruling"), among(AnswerClass.objects.filter(awaits_ruling=True))),
    }


def _filter(query: QueryDict, user: User) -> ProblemFilter:
    concerns = _concerns()
    _label, concern = concerns.get(query.get("concern", ""), concerns[""])
    problems = visible_problems(user).filter(concern, state__in=BANK_STATES).order_by("pk")
    return ProblemFilter(query, queryset=problems, user=user)


@require_safe
@role_required(Role.ORGANISER)
def bank_page(request: SignedInRequest) -> HttpResponse:
    problem_filter = _filter(request.GET, request.user)
    page = page_of_matches(request, problem_filter.qs, Problem.objects.all())
    readiness = bank.readiness_of([problem.pk for problem in page])
    counts = dict(
        Problem.objects.filter(state__in=BANK_STATES).values_list("state").annotate(count=Count("*"))
    )
    context = {
        "filter": problem_filter,
        "page": page,
        "rows": [(problem, readiness[problem.pk]) for problem in page],
        "tabs": [
            ("", _("All"), sum(counts.values())),
            *(
                (state.value, state.label, counts.get(state, 0))
                for state in (State.APPROVED, State.FINALIZED)
            ),
        ],
        "is_empty": not counts,
        "concerns": [(name, label) for name, (label, _concern) in _concerns().items()],
        "languages": LANGUAGE_NAMES.items(),
    }
    return render(request, "review/bank.html", context)


@require_POST
@role_required(Role.ORGANISER)
def act(request: SignedInRequest) -> HttpResponse:
    """On the ticked problems, or on all that match the filters in the address."""
    user, values = request.user, request.POST
    if "everything" in values:
        problems = _filter(request.GET, user).qs
    else:
        ids = list(filter(None, map(whole_number, values.getlist("problems"))))
        if not ids:
            raise Refused(_("Tick the problems first."))
        problems = visible_problems(user).filter(pk__in=ids)

    match values.get("action"):
        case "finalize":
            tally = bank.finalize(problems, by=user, despite_findings="despite_findings" in values)
            report = ngettext(
                "%(count)s problem is finalized.", "%(count)s problems are finalized.", tally.changed
            )
        case "reopen":
            tally = bank.reopen(problems, by=user, comment=values.get("comment", ""))
            report = ngettext(
                "%(count)s problem is back in review.",
                "%(count)s problems are back in review.",
                tally.changed,
            )
        case "translate":
            tally = request_translations(problems, values.get("language", ""), by=user)
            report = ngettext(
                "%(count)s translation is asked for.", "%(count)s translations are asked for.", tally.changed
            )
        case _unknown:
            raise Refused(_("Choose an action."))
    if tally.changed or not tally.held_back:
        messages.success(request, report % {"count": tally.changed})
    if tally.held_back:
        messages.warning(request, _held_back(tally.held_back))
    if "stay" in values and (problem := problems.first()):
        return redirect("review:problem", problem.pk)
    return redirect(f"{reverse('review:bank')}?{request.GET.urlencode()}")


def _held_back(problems: list[Problem]) -> str:
    named = ", ".join(map(str, problems[:_NAMED_IN_A_MESSAGE])) + (
        "…" if problems[_NAMED_IN_A_MESSAGE:] else ""
    )
    return ngettext(
        "%(count)s problem is held back by an open error, suspect reference or exam feedback: %(problems)s",
        "%(count)s problems are held back by an open error, suspect reference or exam feedback: %(problems)s",
        len(problems),
    ) % {"count": len(problems), "problems": named}
