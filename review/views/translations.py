"""The translation stage: the list, and the original beside its translation."""

from django.contrib import messages
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from accounts.models import Role, User
from accounts.permissions import SignedInRequest, role_required
from curation.diffs import diff_text
from plumbing.errors import Refused
from plumbing.forms import posted
from review import translations
from review.conflicts import colleagues, unbarred
from review.forms import AssignForm, TranslationForm, cleaned, whole_number
from review.models import Translation
from review.translation_checks import differences
from review.translations import Text, TranslationConflict
from review.views.listing import narrowed_by_problem, page_of_matches, reviewers_only
from solvers.suggestions import mark_accepted, proposal


@require_safe
@reviewers_only
def everything(request: SignedInRequest) -> HttpResponse:
    rows = translations.translations_in_reach(request.user)
    counts = dict(rows.values_list("status").annotate(Count("pk")))
    if (status := request.GET.get("status")) in Translation.Status.values:
        rows = rows.filter(status=status)
    rows, problem_filter = narrowed_by_problem(request, rows)
    listed = Translation.objects.select_related("problem", "translator").defer("statement", "solution")
    context = {
        "page": page_of_matches(request, rows.order_by("pk"), listed),
        "filter": problem_filter,
        "tabs": [
            ("", _("All"), sum(counts.values())),
            *((each.value, each.label, counts.get(each, 0)) for each in Translation.Status),
        ],
        "is_empty": not counts,
    }
    return render(request, "review/translations.html", context)


def _translation_or_404(user: User, pk: int) -> Translation:
    rows = translations.visible_translations(user).select_related("problem__current", "source", "translator")
    return get_object_or_404(rows, pk=pk)


def _form(request: SignedInRequest, translation: Translation, text: Text | None = None) -> TranslationForm:
    return TranslationForm(
        posted(request), original=translation.problem.revision.content, text=text or Text.of(translation)
    )


@reviewers_only
def translate(request: SignedInRequest, pk: int) -> HttpResponse:
    translation = _translation_or_404(request.user, pk)
    problem, text = translation.problem, Text.of(translation)
    suggestion = problem.suggestions.filter(pk=whole_number(request.GET.get("draft"))).first()
    if suggestion and suggestion.attempt.revision == problem.revision:
        text = Text.of(proposal(suggestion) or translation)
    form, refusal, theirs = _form(request, translation, text), "", None
    if request.method == "POST":
        try:
            values = cleaned(form)
            text = form.text()
            translations.save_translation(
                translation,
                text,
                by=request.user,
                version=values["version"],
                source=get_object_or_404(problem.revisions, number=values["revision"]),
                is_done="finish" in request.POST,
                despite_differences=values["despite_differences"],
            )
        except Refused as error:
            refusal, translation = str(error), _translation_or_404(request.user, pk)
            if isinstance(error, TranslationConflict):
                theirs = diff_text(_joined(Text.of(translation)), _joined(text))
        else:
            if suggestion:
                mark_accepted(suggestion, by=request.user)
            messages.success(request, _("The translation is saved."))
            return (
                redirect("review:translations")
                if "finish" in request.POST
                else redirect("review:translation", pk)
            )
    original = translation.problem.revision.content
    context = {
        "translation": translation,
        "problem": translation.problem,
        "form": form,
        "is_outdated": translations.is_outdated(translation),
        "translated": text.within(original),
        "differences": differences(original, text.within(original)),
        "refusal": refusal,
        "theirs": theirs,
    }
    if request.user.is_organiser:
        context["candidates"] = unbarred(colleagues(), problem)
    return render(request, "review/translation.html", context, status=409 if refusal else 200)


def _joined(text: Text) -> str:
    return "\n\n".join([text.statement, *text.choices, text.solution])


@require_POST
@reviewers_only
def check(request: SignedInRequest, pk: int) -> HttpResponse:
    """The preview and the comparison of formulas, as the translator types."""
    translation = _translation_or_404(request.user, pk)
    form, original = _form(request, translation), translation.problem.revision.content
    cleaned(form)
    translated = form.text().within(original)
    context = {
        "translation": translation,
        "problem": translation.problem,
        "translated": translated,
        "differences": differences(original, translated),
    }
    return render(request, "review/parts/translation_check.html", context)


@require_POST
@reviewers_only
def translator(request: SignedInRequest, pk: int) -> HttpResponse:
    user = request.user
    translation = get_object_or_404(translations.translations_in_reach(user), pk=pk)
    person = cleaned(AssignForm(request.POST))["reviewer"] if request.POST.get("reviewer") else None
    translations.set_translator(translation, person, by=user)
    return redirect("review:translation", pk) if person else redirect("review:translations")


@require_POST
@role_required(Role.ORGANISER)
def adopt(request: SignedInRequest, pk: int) -> HttpResponse:
    translation = _translation_or_404(request.user, pk)
    translations.adopt(translation, by=request.user)
    messages.success(request, _("The translation is now the problem's text. The original is in its history."))
    return redirect("review:problem", translation.problem_id)
