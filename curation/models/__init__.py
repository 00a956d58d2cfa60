from curation.models.answers import Answer, Grade, Outcome, Purpose, Ruling, ScoreChange, Solver
from curation.models.campaign import AnswerType, Campaign
from curation.models.indexes import SearchEntry, SimilarityKey
from curation.models.log import Event, Finding, FollowUp, Severity
from curation.models.problems import (
    BANK_STATES,
    REVIEW_STATES,
    WRITING_STATES,
    Access,
    Image,
    Licence,
    Problem,
    Revision,
    State,
)
from curation.models.unsaved import UnsavedEdit

__all__ = [
    "BANK_STATES",
    "REVIEW_STATES",
    "WRITING_STATES",
    "Access",
    "Answer",
    "AnswerType",
    "Campaign",
    "Event",
    "Finding",
    "FollowUp",
    "Grade",
    "Image",
    "Licence",
    "Outcome",
    "Problem",
    "Purpose",
    "Revision",
    "Ruling",
    "ScoreChange",
    "SearchEntry",
    "Severity",
    "SimilarityKey",
    "Solver",
    "State",
    "UnsavedEdit",
]
