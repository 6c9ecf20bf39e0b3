"""Commands for usage feedback: stats, feedback, eval and tune."""

import shlex
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from desktop_app.cli import common, config, terminal
from desktop_app.cli.progress import ProgressReporter

if TYPE_CHECKING:
    from desktop_app.learning import Configuration, Stats
    from desktop_app.library import Library

COMPARABLE_SETTINGS = ("mode", "embedder", "reranker", "words", "synonyms")

QUESTIONS_HELP = """\b
FILE is a CSV file or workbook with the columns "question" and "document", or JSONL:
  {"question": "When is the deposit returned?", "document": "lease.pdf"}
A document is a file's name or path. Without FILE, your feedback in the window is used."""


@click.command()
@click.option(
    "--days", type=click.IntRange(1, 3660), metavar="N", default=30, show_default=True, help="How far back."
)
@common.json_option
@common.pass_library
def stats(library: Library, days: int, as_json: bool) -> None:
    """Show how searches and answers in the window have gone."""
    usage = library.learning.stats(days)
    if as_json:
        terminal.print_json(
            asdict(usage)
            | {
                "search_latency": {
                    stage: latency._asdict() for stage, latency in usage.search_latency.items()
                },
                "answer_latency": {
                    stage: latency._asdict() for stage, latency in usage.answer_latency.items()
                },
                "found_nothing": [{"query": query, "count": count} for query, count in usage.found_nothing],
                "activity": [day._asdict() for day in usage.activity],
            }
        )
        return
    _print_stats(usage)
    if not library.settings.feedback:
        terminal.print_notices("Feedback is off, so nothing new is recorded.")


def _print_stats(usage: Stats) -> None:
    def format_rate(rate: float | None) -> str:
        return "-" if rate is None else f"{rate:.0%}"

    terminal.print_table(
        [
            ("Searches", f"{usage.searches:,}"),
            ("Results opened", f"{usage.opened:,}"),
            ("  the first one", format_rate(usage.first_opened_rate)),
            ("Answers", f"{usage.answers:,}"),
            ("  refused", format_rate(usage.refused_rate)),
            ("  failed their check", format_rate(usage.failed_check_rate)),
            ("  from the cache", format_rate(usage.cache_hit_rate)),
            ("Thumbs up / down", f"{usage.thumbs_up:,} / {usage.thumbs_down:,}"),
            ("Tokens read / written", f"{usage.tokens_read:,} / {usage.tokens_written:,}"),
        ]
    )
    latency_rows = [
        (f"{kind}: {stage}", f"{latency.p50:,.0f}", f"{latency.p95:,.0f}")
        for kind, stages in (("search", usage.search_latency), ("answer", usage.answer_latency))
        for stage, latency in stages.items()
    ]
    active_days = [day for day in usage.activity if day.searches or day.answers]
    tables: list[tuple[list[Any], list[str]]] = [
        (latency_rows, ["Stage", "p50 ms", "p95 ms"]),
        (usage.found_nothing[:10], ["Found nothing", "Times"]),
        (active_days, ["Day", "Searches", "Answers"]),
    ]
    for rows, header in tables:
        if rows:
            terminal.print_escaped()
            terminal.print_table(rows, header)


@click.group(no_args_is_help=False)
def feedback() -> None:
    """Clear what Leafmark has learnt from use.

    To stop it learning, run `leafmark config set feedback off`.
    """


@feedback.command()
@common.pass_library
def clear(library: Library) -> None:
    """Forget opened results, votes and the figures of `stats`."""
    library.learning.clear()
    terminal.print_text("Feedback cleared.")


@click.command("eval", epilog=QUESTIONS_HELP)
@click.argument("file", type=click.Path(), required=False)
@click.option("--mode", type=common.MODE_CHOICE, default="best", show_default=True, help="The mode to score.")
@click.option(
    "--against",
    multiple=True,
    metavar="NAME=VALUE",
    help=f"Compare with a configuration that differs in this: {', '.join(COMPARABLE_SETTINGS)}. "
    "May be repeated.",
)
@common.json_option
@common.pass_library
def evaluate(library: Library, file: str | None, mode: Any, against: tuple[str, ...], as_json: bool) -> None:
    """Score search on your feedback or a file of questions."""
    from desktop_app.learning import Configuration

    with ProgressReporter() as progress:
        alternative = _parse_configuration(library, mode, against, progress) if against else None
        result = library.learning.evaluate(file, Configuration(mode), alternative, progress=progress)
    if as_json:
        terminal.print_json(asdict(result))
        return
    terminal.print_notices(*result.notices)
    terminal.print_table(
        (
            (
                label,
                f"{score.ndcg:.3f}",
                f"{score.first:.0%}",
                f"{score.top_ten:.0%}",
                f"{score.median_ms:.0f}",
            )
            for label, score in zip([f"current ({mode})", " ".join(against)], result.scores, strict=False)
        ),
        [terminal.format_count(result.questions, "question"), "nDCG@10", "First", "Top ten", "Median ms"],
    )
    if alternative:
        terminal.print_text(f"The second is better on {len(result.better)} and worse on {len(result.worse)}.")
    for question in result.scores[0].missed[:10]:
        terminal.print_text(f"Missed: {question}")


def _parse_configuration(
    library: Library, mode: Any, assignments: tuple[str, ...], progress: ProgressReporter
) -> Configuration:
    from desktop_app.learning import Configuration

    values_by_name: dict[str, list[str]] = {}
    for assignment in assignments:
        name, separator, value = assignment.partition("=")
        if not separator or name not in COMPARABLE_SETTINGS:
            names = ", ".join(COMPARABLE_SETTINGS)
            raise click.UsageError(f"--against takes NAME=VALUE, with one of: {names}.")
        values_by_name.setdefault(name, []).extend([value] if value else [])
    settings: dict[str, object] = {}
    for name, values in values_by_name.items():
        if name == "mode":
            mode = common.MODE_CHOICE.convert("".join(values[-1:]), None, None)
        elif name in ("embedder", "reranker"):
            settings[name] = library.models.fetch(name, values[-1] if values else None, progress)
        else:
            settings[name] = config.parse_setting(name, values)
    return Configuration(mode, settings)


@click.command(epilog=QUESTIONS_HELP)
@click.argument("file", type=click.Path(), required=False)
@common.json_option
@common.pass_library
def tune(library: Library, file: str | None, as_json: bool) -> None:
    """Fine-tune the embedder on feedback or a file of questions.

    It runs at low priority, for some minutes, and changes no setting. The result is kept only if it
    wins on the quarter of the questions that are held out.
    """
    from desktop_app.child_process import lower_priority

    lower_priority()
    with ProgressReporter() as progress:
        result = library.learning.tune(file, progress=progress)
    if as_json:
        terminal.print_json(asdict(result))
        return
    terminal.print_notices(*result.notices)
    terminal.print_text(
        f"Trained on {result.trained} questions. On {result.held_out} others, nDCG@10 by meaning went "
        f"from {result.before:.3f} to {result.after:.3f}."
    )
    if result.model:
        terminal.print_text(f"To use it: leafmark models use embedder {shlex.quote(result.model)}")
    else:
        terminal.print_text("That is no clear win, so it was discarded.")
