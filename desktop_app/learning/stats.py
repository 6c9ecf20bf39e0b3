"""Usage statistics for the Insights page and `leafmark stats`."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any, NamedTuple

from desktop_app.store.feedback import FeedbackStore

MAX_UNANSWERED_QUERIES = 50


class Latency(NamedTuple):
    p50: float  # milliseconds
    p95: float
    samples: int


class Day(NamedTuple):
    day: date
    searches: int
    answers: int


@dataclass(frozen=True)
class Stats:
    """Usage statistics. Rates are between 0 and 1, or None when the denominator is 0."""

    searches: int
    answers: int
    search_latency: dict[str, Latency]  # by stage, as in `SearchResult.timings_ms`
    answer_latency: dict[str, Latency]  # quote, first_token, total
    cache_hits: int
    cache_hit_rate: float | None  # of the answers that needed the chat model
    tokens_read: int
    tokens_written: int
    opened: int  # number of opened results
    first_opened_rate: float | None  # fraction of opened results that had rank 1
    refused_rate: float | None  # of the answers
    failed_check_rate: float | None  # of the answers that the chat model wrote
    thumbs_up: int
    thumbs_down: int
    found_nothing: list[tuple[str, int]]  # a query or question, and how often; the most frequent first
    activity: list[Day]  # every day of the period, oldest first


def read_stats(store: FeedbackStore, days: int) -> Stats:
    period = [date.today() - timedelta(days_ago) for days_ago in reversed(range(days))]
    since = datetime.combine(period[0], time.min).timestamp()
    events: dict[str, list[dict[str, Any]]] = {"search": [], "answer": []}
    daily_counts: Counter[tuple[date, str]] = Counter()
    unanswered_counts: Counter[str] = Counter()
    for event in store.list_events(since):
        events[event.kind].append(event.data)
        daily_counts[date.fromtimestamp(event.timestamp), event.kind] += 1
        if "unanswered" in event.data:
            unanswered_counts[event.data["unanswered"]] += 1
    ranks = store.list_opened_ranks(since)
    answers = events["answer"]
    generated = [answer for answer in answers if answer["written"]]
    cache_hit_count = sum(answer["cached"] for answer in answers)
    return Stats(
        searches=len(events["search"]),
        answers=len(answers),
        search_latency=_compute_stage_latencies(events["search"]),
        answer_latency=_compute_stage_latencies(answers),
        cache_hits=cache_hit_count,
        cache_hit_rate=_compute_rate(cache_hit_count, cache_hit_count + len(generated)),
        tokens_read=sum(answer["tokens"][0] for answer in generated),
        tokens_written=sum(answer["tokens"][1] for answer in generated),
        opened=len(ranks),
        first_opened_rate=_compute_rate(ranks.count(1), len(ranks)),
        refused_rate=_compute_rate(sum("unanswered" in answer for answer in answers), len(answers)),
        failed_check_rate=_compute_rate(sum(answer["failed"] for answer in generated), len(generated)),
        thumbs_up=store.count_votes("up", since),
        thumbs_down=store.count_votes("down", since),
        found_nothing=unanswered_counts.most_common(MAX_UNANSWERED_QUERIES),
        activity=[Day(day, daily_counts[day, "search"], daily_counts[day, "answer"]) for day in period],
    )


def compute_latency(times_ms: Sequence[float]) -> Latency:
    """Return the nearest-rank p50 and p95 of `times_ms`, so that each is a measured value."""
    sorted_times = sorted(times_ms)
    p50, p95 = (sorted_times[math.ceil(quantile * len(sorted_times)) - 1] for quantile in (0.5, 0.95))
    return Latency(p50, p95, len(sorted_times))


def _compute_stage_latencies(events: list[dict[str, Any]]) -> dict[str, Latency]:
    times_by_stage = defaultdict(list)
    for event in events:
        for stage, milliseconds in event["ms"].items():
            if milliseconds is not None:
                times_by_stage[stage].append(milliseconds)
    return {stage: compute_latency(times_ms) for stage, times_ms in times_by_stage.items()}


def _compute_rate(count: int, total: int) -> float | None:
    return count / total if total else None
