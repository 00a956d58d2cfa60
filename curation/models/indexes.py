"""What a problem is found by: its words, and the keys that it shares with its duplicates."""

from typing import TYPE_CHECKING, Any

from django.db import models

from curation.models.problems import Problem

if TYPE_CHECKING:
    _Text = models.TextField[str, str]
else:
    _Text = models.TextField


class WordsField(_Text):
    """Quoted words, as in `'a' 'b'`: plain text on SQLite, and how PostgreSQL spells a tsvector."""

    def db_type(self, connection: Any) -> str:
        return "tsvector" if connection.vendor == "postgresql" else "text"


class SearchEntry(models.Model):
    """The words of a problem's current revision. See `curation.search`."""

    problem = models.OneToOneField(Problem, models.CASCADE, primary_key=True, related_name="+")
    words = WordsField()

    def __str__(self) -> str:
        return f"words of problem {self.problem_id}"


class SimilarityKey(models.Model):
    """One of the keys under which a problem meets those like it. See `curation.checks.similarity`."""

    key = models.BigIntegerField()
    # An import writes 26 rows a problem, and the database would look the problem up for each.
    problem = models.ForeignKey(Problem, models.CASCADE, related_name="+", db_constraint=False)

    class Meta:
        indexes = [models.Index(fields=["key", "problem"], name="problems_by_similarity_key")]

    def __str__(self) -> str:
        return f"similarity key {self.key}"
