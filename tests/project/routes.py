"""Every route, with who may use it and which row its `pk` names. A new route must be added here."""

from django.urls import URLResolver, get_resolver, reverse

ORGANISER = {"organiser"}
ITS_REVIEWERS = ORGANISER | {"assigned"}
ITS_PEOPLE = ITS_REVIEWERS | {"author"}
REVIEWERS = ITS_REVIEWERS | {"reviewer"}
STAFF = REVIEWERS | {"author", "contributor"}
MEMBERS = STAFF | {"taker", "no role"}
ANYONE = MEMBERS | {"anonymous"}
ITS_TAKER = {"taker"}

# (who, row, namespace, names). A name that is routed both with and without a `pk` has two entries.
_TABLE = [
    (ANYONE, None, "", "set_language account_login account_logout account_inactive account_signup"),
    (ANYONE, None, "", "account_email_verification_sent account_confirm_email account_confirm_login_code"),
    (ANYONE, None, "", "account_reset_password account_reset_password_done account_reset_password_from_key"),
    (ANYONE, None, "", "account_reset_password_from_key_done socialaccount_signup"),
    (ANYONE, None, "", "socialaccount_login_cancelled socialaccount_login_error"),
    (MEMBERS, None, "", "home api_reference api_schema account_email account_change_password"),
    (MEMBERS, None, "", "account_set_password account_reauthenticate socialaccount_connections"),
    (MEMBERS, None, "", "account_request_reauthentication_code account_confirm_reauthentication_code"),
    (ORGANISER, None, "", "status"),
    (set(), None, "accounts", "enter_demo"),
    (ANYONE, None, "accounts", "join"),
    (MEMBERS, None, "accounts", "profile tokens notifications"),
    (MEMBERS, "token", "accounts", "revoke_token"),
    (ORGANISER, None, "accounts", "people invite"),
    (ORGANISER, "invitation", "accounts", "withdraw_invitation"),
    (ORGANISER, "person", "accounts", "person password_link remove"),
    (MEMBERS, None, "accounts-api", "me"),
    (ORGANISER, None, "accounts-api", "people invitations"),
    (ORGANISER, "person", "accounts-api", "person"),
    (ORGANISER, "invitation", "accounts-api", "invitation"),
    (MEMBERS, None, "scoring", "try"),
    (MEMBERS, None, "scoring-api", "score"),
    (STAFF, None, "curation", "problems new preview checks keep upload"),
    (ORGANISER, None, "curation", "image import settings"),
    (ITS_PEOPLE, "problem", "curation", "problem preview checks keep upload image edit submit discard"),
    (ITS_PEOPLE, "problem", "curation", "history restore log answers"),
    (ITS_PEOPLE, "answer", "curation", "answer"),
    (ITS_REVIEWERS, "finding", "curation", "finding"),
    (ORGANISER, None, "curation-api", "import"),
    (STAFF, None, "curation-api", "problem-list problem-check problem-images campaign"),
    (
        ITS_PEOPLE,
        "problem",
        "curation-api",
        "problem-detail problem-answers problem-findings problem-finding",
    ),
    (ITS_PEOPLE, "problem", "curation-api", "problem-log problem-restore problem-revise problem-revisions"),
    (ITS_PEOPLE, "problem", "curation-api", "problem-submit"),
    (ORGANISER, None, "solvers", "models new_model new_endpoint ask_about_all options format_report"),
    (ORGANISER, None, "solvers", "runs new_run estimate import_answers"),
    (ORGANISER, "model", "solvers", "model test_model remove_model"),
    (ORGANISER, "endpoint", "solvers", "endpoint test_endpoint remove_endpoint"),
    (ORGANISER, "run", "solvers", "run pause_run resume_run cancel_run withdraw_run restore_run"),
    (ORGANISER, "run", "solvers", "set_cap attempts"),
    (ORGANISER, "import", "solvers", "withdraw_import"),
    (ORGANISER, "attempt", "solvers", "attempt"),
    (ORGANISER, "call", "solvers", "call"),
    (ITS_PEOPLE, "answer", "solvers", "transcript"),
    (ITS_PEOPLE, "near miss", "solvers", "opinion"),
    (ITS_PEOPLE, "problem", "solvers", "problem_status polish translation"),
    (ORGANISER, None, "solvers-api", "endpoints models runs estimate attempts import_answers imports"),
    (ORGANISER, "import", "solvers-api", "import"),
    (ORGANISER, "endpoint", "solvers-api", "endpoint"),
    (ORGANISER, "model", "solvers-api", "model"),
    (ORGANISER, "run", "solvers-api", "run pause_run resume_run cancel_run withdraw_run restore_run"),
    (ORGANISER, "attempt", "solvers-api", "attempt"),
    (REVIEWERS, None, "review", "queue next adjudication take translations"),
    (ORGANISER, None, "review", "reviewers credit bank act"),
    (ITS_REVIEWERS, "reviewer", "review", "preferences"),
    (ITS_REVIEWERS, "problem", "review", "problem answers claim decide"),
    (ORGANISER, "problem", "review", "assign"),
    (ITS_PEOPLE, "problem", "review", "discussion"),
    (ITS_REVIEWERS, "assignment", "review", "release"),
    (ITS_REVIEWERS, "near miss", "review", "answer ruling"),
    (ITS_REVIEWERS, "translation", "review", "translation check_translation translator"),
    (ORGANISER, "translation", "review", "adopt"),
    (REVIEWERS, None, "review-api", "assignments classes take translations"),
    (ORGANISER, None, "review-api", "credit bank finalize reopen translate"),
    (ITS_REVIEWERS, "assignment", "review-api", "assignment"),
    (ITS_REVIEWERS, "problem", "review-api", "claim"),
    (ITS_PEOPLE, "problem", "review-api", "comments decisions"),
    (ITS_REVIEWERS, "near miss", "review-api", "rule mark"),
    (ITS_REVIEWERS, "translation", "review-api", "translation"),
    (ITS_TAKER, None, "humanbaseline", "mine"),
    (ANYONE, "sitting", "humanbaseline", "enter leave"),
    (ITS_TAKER, "sitting", "humanbaseline", "sit sync start image feedback dispute"),
    (ORGANISER, None, "humanbaseline", "exams new"),
    (
        ORGANISER,
        "exam",
        "humanbaseline",
        "exam edit open delete extend announce end takers links email_links",
    ),
    (ORGANISER, "exam", "humanbaseline", "problems report sheets on_paper form print printed_image"),
    (ORGANISER, "sitting", "humanbaseline", "sitting act_on_sitting"),
    (ORGANISER, "exam problem", "humanbaseline", "problem act_on_problem"),
    (ORGANISER, None, "humanbaseline-api", "exam-list problem-list sitting-list"),
    (ORGANISER, "exam", "humanbaseline-api", "exam-detail exam-announce exam-end exam-extend exam-open"),
    (ORGANISER, "exam", "humanbaseline-api", "exam-import-sheets exam-plan exam-report exam-sheets"),
    (ORGANISER, "exam", "humanbaseline-api", "exam-takers exam-roster"),
    (ORGANISER, "exam problem", "humanbaseline-api", "problem-detail problem-restore problem-void"),
    (ORGANISER, "sitting", "humanbaseline-api", "sitting-detail sitting-extend sitting-sheets sitting-void"),
    (ORGANISER, "sitting", "humanbaseline-api", "sitting-renew-link sitting-revoke-link sitting-restore"),
    (ITS_TAKER, None, "humanbaseline-api", "my-sitting-list"),
    (ITS_TAKER, "sitting", "humanbaseline-api", "my-sitting-detail my-sitting-start my-sitting-save"),
    (ITS_TAKER, "sitting", "humanbaseline-api", "my-sitting-hand-in my-sitting-image my-sitting-feedback"),
    (ITS_TAKER, "sitting", "humanbaseline-api", "my-sitting-dispute"),
    (ANYONE, None, "results", "public_leaderboard"),
    (ORGANISER, None, "results", "leaderboard answers analysis download releases new_release export_bank"),
    (ORGANISER, "release", "results", "release export_release publish splits"),
    (ORGANISER, "export", "results", "download_export"),
    (ORGANISER, None, "results-api", "leaderboard analysis download releases exports"),
    (ORGANISER, "release", "results-api", "release"),
    (ORGANISER, "export", "results-api", "export export_file"),
]
KNOWN = {
    (f"{namespace}:{name}".lstrip(":"), row is not None): (who, row)
    for who, row, namespace, names in _TABLE
    for name in names.split()
}


def routed(patterns=None, namespace="", parameters=()):
    """(name, parameters) of every route of the site. One that only redirects has no name."""
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        names = (*parameters, *entry.pattern.regex.groupindex)
        if isinstance(entry, URLResolver):
            yield from routed(
                entry.url_patterns, f"{entry.namespace}:" if entry.namespace else namespace, names
            )
        elif entry.name or entry.lookup_str != "django.views.generic.base.RedirectView":
            yield f"{namespace}{entry.name}", names


def addresses(campaign):
    """(name, path, who may use it) of every known route."""
    for name, parameters in routed():
        if (name, "pk" in parameters) in KNOWN:
            who, row = KNOWN[name, "pk" in parameters]
            values = campaign.values | {
                "pk": row and campaign.rows[row].pk,
                "secret": campaign.values["sitting secret" if row else "invitation secret"],
            }
            yield name, reverse(name, kwargs={parameter: values[parameter] for parameter in parameters}), who
