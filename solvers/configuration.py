"""Saving and removing endpoints and models, and saving the options."""

import json
import re
from urllib.parse import urlsplit

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from accounts.models import Role, User
from accounts.permissions import require_role
from curation.events import announce
from curation.models import AnswerType, Problem
from plumbing.errors import Refused
from solvers import gate, keys
from solvers.calls.credentials import checked_base_url
from solvers.calls.requests import RESERVED_PARAMETERS
from solvers.judge import ask_judge_again
from solvers.models import Endpoint, Kind, LanguageModel, Options, Status
from solvers.prompts import checked_prompt
from solvers.runs import check_cap
from solvers.submissions import asked_models

# Any other name would let the database's password or the secret key be sent to an endpoint.
KEY_VARIABLE = re.compile(r"[A-Za-z0-9_]+_API_KEY")


def active_endpoints() -> QuerySet[Endpoint]:
    return Endpoint.objects.exclude(base_url="").order_by("name")


def active_models() -> QuerySet[LanguageModel]:
    return LanguageModel.objects.filter(is_retired=False).select_related("endpoint").order_by("name")


def save_endpoint(endpoint: Endpoint, *, key: str | None, by: User) -> None:
    """A `key` of None keeps the stored one, and an empty one removes it."""
    require_role(by, Role.ORGANISER)
    endpoint.base_url = checked_base_url(endpoint.base_url)
    if endpoint.key_variable and not KEY_VARIABLE.fullmatch(endpoint.key_variable):
        raise Refused(
            _("Give the variable's name, not the key. It must end in _API_KEY, as OPENAI_API_KEY does.")
        )
    if endpoint.key_variable and key:
        raise Refused(_("Give a key or an environment variable, not both."))
    if key is not None or endpoint.key_variable:
        endpoint.encrypted_key = keys.encrypt(key) if key else ""
    elif endpoint.encrypted_key:
        # Otherwise anyone who can edit the address could have the key sent to themselves.
        saved = Endpoint.objects.get(pk=endpoint.pk)
        if urlsplit(saved.base_url)[:2] != urlsplit(endpoint.base_url)[:2]:
            raise Refused(_("The address has changed, so enter the key again."))
    endpoint.save()


@transaction.atomic
def remove_endpoint(endpoint: Endpoint, *, by: User) -> None:
    require_role(by, Role.ORGANISER)
    if endpoint.models.filter(is_retired=False).exists():
        raise Refused(_("Remove this endpoint's models first."))
    if endpoint.models.exists():
        # Retired models still point here, so the row stays, without its key and out of sight.
        name = f"{endpoint.name[:70]} [{endpoint.pk}]"
        Endpoint.objects.filter(pk=endpoint.pk).update(
            name=name, encrypted_key="", key_variable="", base_url=""
        )
    else:
        endpoint.delete()


@transaction.atomic
def save_model(model: LanguageModel, *, by: User) -> None:
    require_role(by, Role.ORGANISER)
    Options.lock()
    model.name = model.name or model.identifier
    model.parameters = _checked_parameters(model.parameters or {})
    if LanguageModel.objects.filter(name=model.name).exclude(pk=model.pk).exists():
        raise Refused(_("There is already a model named “%(name)s”.") % {"name": model.name})
    if model.is_gate and not model.samples_at_submission:
        raise Refused(_("A model of the difficulty gate must answer each submitted problem."))
    if model.has_unbounded_cost and model.samples_at_submission:
        check_cap(Options.load().contributor_cap, [model.name])
    was_gate = gate.gate_models().filter(pk=model.pk).exists()
    model.save()
    if was_gate != model.is_gate:
        gate.reconsider()


def _checked_parameters(parameters: object) -> dict[str, object]:
    try:
        text = json.dumps(parameters, allow_nan=False, ensure_ascii=False).encode()
    except ValueError:
        text = b""
    if not isinstance(parameters, dict) or not text or b"\\u0000" in text:
        raise Refused(_("The other parameters must be a JSON object."))
    if reserved := sorted(RESERVED_PARAMETERS.intersection(parameters)):
        raise Refused(
            _("Benchsmith sets these parameters itself: %(names)s.") % {"names": ", ".join(reserved)}
        )
    return parameters


@transaction.atomic
def remove_model(model: LanguageModel, *, by: User) -> None:
    """Its answers and stored calls stay."""
    require_role(by, Role.ORGANISER)
    Options.lock()
    Options.objects.filter(judge=model).update(judge=None)
    Options.objects.filter(helper=model).update(helper=None)
    model.attempts.filter(kind=Kind.CURATION, status__in=[Status.WAITING, Status.FAILED]).update(
        status=Status.CANCELLED
    )
    if model.attempts.exists() or model.entries.exists():
        # The name is set free for a successor.
        LanguageModel.objects.filter(pk=model.pk).update(
            is_retired=True, name=f"{model.name[:120]} [{model.pk}]"
        )
    else:
        model.delete()
    if model.is_gate:
        gate.reconsider()


@transaction.atomic
def save_options(options: Options, *, by: User) -> None:
    require_role(by, Role.ORGANISER)
    before = Options.lock()
    options.prompt = checked_prompt(options.prompt)
    options.search_url = options.search_url and checked_base_url(options.search_url)
    if options.checks_web and not options.search_url:
        raise Refused(_("The web check needs a search service."))
    check_cap(options.contributor_cap, [each.name for each in asked_models() if each.has_unbounded_cost])
    options.save()
    if options.judge and options.judge != before.judge:
        ask_judge_again()
        text_problems = Problem.objects.filter(current__answer_type=AnswerType.TEXT)
        announce("judge_chosen", text_problems.values_list("pk", flat=True))
