"""Whether a release's licence keeps the terms on which its problems were given."""

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from curation.models import Licence, Problem
from plumbing.errors import Refused
from results.formats.manifest import LICENCES, OTHER_LICENCE

_WITH_CREDIT = {*LICENCES, OTHER_LICENCE} - {"cc0-1.0"}
# For an author's licence, those of a release that keep its conditions.
_KEPT_BY = {
    Licence.CC_BY: _WITH_CREDIT,
    Licence.MIT: _WITH_CREDIT,
    Licence.CC_BY_SA: {"cc-by-sa-4.0"},
    Licence.CC_BY_NC: {"cc-by-nc-4.0", "cc-by-nc-sa-4.0"},
}
_NAMED = 10


def check_licence(licence: str, text: str, problems: QuerySet[Problem], *, authors_agree: bool) -> None:
    if licence not in LICENCES and not (licence == OTHER_LICENCE and text.strip()):
        raise Refused(_("Choose one of the listed licences, or give the text of your own."))
    if licence in LICENCES and text.strip():
        raise Refused(_("A listed licence has its own text. Empty that box, or choose Other."))
    stricter = problems.filter(licence__in=[own for own, kept in _KEPT_BY.items() if licence not in kept])
    if not authors_agree and (count := stricter.count()):
        named = ", ".join(f"{each} ({Licence(each.licence).label})" for each in stricter[:_NAMED])
        message = _(
            "This licence drops a condition that authors set. Problems: %(count)s, such as %(named)s. "
            "Choose another, or confirm that the authors have agreed to it."
        )
        raise Refused(message % {"count": count, "named": named})
