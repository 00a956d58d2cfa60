"""Which split each finalized problem goes to."""

from collections import defaultdict
from collections.abc import Mapping

import scipy
from django.db.models import QuerySet

from curation.models import Finding, Problem
from results.formats.splits import SPLITS, Family, deal
from results.models import ReleasedProblem


def splits_of(
    problems: QuerySet[Problem], percentages: Mapping[str, int], *, keep: bool, seed: str
) -> dict[int, str]:
    """By problem. With `keep`, what was published cannot become private, and what was private stays so."""
    rows = list(problems.values_list("pk", "question_hash", "domain", "difficulty"))
    questions = {pk: question for pk, question, _, _ in rows}
    groupings = {question: (domain, difficulty) for _, question, domain, difficulty in rows}
    splits = _earlier_splits(questions) if keep else {}
    undealt: dict[Family, list[str]] = {}
    for alike in _alike(questions):
        new = sorted(alike - splits.keys())
        if taken := [splits[question] for question in alike if question in splits]:
            splits |= dict.fromkeys(new, max(taken, key=SPLITS.index))
        else:
            undealt[Family(*groupings[new[0]], name=new[0], size=len(new))] = new
    for family, split in deal(undealt, percentages, seed).items():
        splits |= dict.fromkeys(undealt[family], split)
    return {pk: splits[question] for pk, question in questions.items()}


def _alike(questions: Mapping[int, str]) -> list[set[str]]:
    """Questions that the duplicate check has ever linked, whatever a person then made of the finding."""
    families = scipy.cluster.hierarchy.DisjointSet(questions.values())  # loaded only now
    for one, other in Finding.objects.filter(kind="duplicate").values_list("problem", "related"):
        if one in questions and other in questions:
            families.merge(questions[one], questions[other])
    return families.subsets()


def _earlier_splits(questions: Mapping[int, str]) -> dict[str, str]:
    """By question: the most public split that it, or a problem that now asks it, last had."""
    by_problem, by_question = {}, {}
    released = ReleasedProblem.objects.order_by("release_id", "pk")
    for pk, question, split in released.values_list("revision__problem", "revision__question_hash", "split"):
        by_problem[pk] = by_question[question] = split
    known: dict[str, list[str]] = defaultdict(list)
    for pk, question in questions.items():
        known[question] += filter(None, (by_problem.get(pk), by_question.get(question)))
    return {question: min(splits, key=SPLITS.index) for question, splits in known.items() if splits}
