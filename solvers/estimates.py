"""What a run is likely to cost, before it starts."""

from dataclasses import dataclass
from decimal import Decimal

from django.db.models import Avg, Count, QuerySet, Sum
from django.db.models.functions import Length

from curation.models import Problem
from solvers.models import Attempt, LanguageModel, Run, Strategy
from solvers.models.attempts import REPLIED
from solvers.runs import check_cap

CHARACTERS_PER_TOKEN = 3
ASSUMED_OUTPUT_TOKENS = 8000
# For each strategy: how many agents write a solution, and how many solutions are sent back as input.
# An agent sends its own again after each piece of code, and later stages read those of earlier ones.
ASSUMED_SHAPES = {Strategy.PLAIN: (1, 0), Strategy.X_MASTER: (1, 2), Strategy.X_MASTERS: (16, 40)}
ASSUMED_AGENT_REPLIES = 3
ENOUGH_HISTORY = 5


@dataclass(frozen=True)
class Estimate:
    model: LanguageModel
    attempts: int
    left_out: int
    cost: Decimal
    # If every reply ran to the token limit. Unknown for agents, and with no limit.
    at_token_limit: Decimal | None
    is_from_history: bool


def estimate_run(run: Run, *, models: list[LanguageModel], problems: QuerySet[Problem]) -> list[Estimate]:
    check_cap(run.cap, [model.name for model in models if model.has_unbounded_cost])
    groups = problems.values_list("has_image").annotate(
        count=Count("pk"), size=Sum(Length("current__statement"))
    )
    sizes = {has_image: (count, size + count * len(run.prompt)) for has_image, count, size in groups}
    return [_estimate(run, model, sizes) for model in models]


def _estimate(run: Run, model: LanguageModel, sizes: dict[bool, tuple[int, int]]) -> Estimate:
    sent = [size for has_image, size in sizes.items() if model.takes_images or not has_image]
    count = sum(problems for problems, _ in sent)
    attempts = count * run.samples
    prompts = run.samples * sum(characters for _, characters in sent) / CHARACTERS_PER_TOKEN

    earlier = Attempt.objects.filter(
        model=model, strategy=run.strategy, status__in=REPLIED, output_tokens__gt=0
    )
    history = (
        earlier.exclude(answer=None)
        .order_by("-pk")[:500]
        .aggregate(count=Count("pk"), input=Avg("input_tokens"), output=Avg("output_tokens"))
    )
    is_plain, is_from_history = run.strategy == Strategy.PLAIN, history["count"] >= ENOUGH_HISTORY
    if is_from_history:
        cost = model.cost(prompts if is_plain else attempts * history["input"], attempts * history["output"])
    else:
        written, reread = ASSUMED_SHAPES[Strategy(run.strategy)]
        replies = 1 if is_plain else ASSUMED_AGENT_REPLIES
        output = attempts * min(ASSUMED_OUTPUT_TOKENS, replies * (model.token_limit or ASSUMED_OUTPUT_TOKENS))
        cost = model.cost(written * prompts + reread * output, written * output)
    most = model.cost(prompts, attempts * model.token_limit) if is_plain and model.token_limit else None
    left_out = sum(problems for problems, _ in sizes.values()) - count
    return Estimate(model, attempts, left_out, cost, most, is_from_history)
