"""The Insights page."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QWidget

from desktop_app.ui import formatting
from desktop_app.ui import widgets as w
from desktop_app.ui.i18n import tr
from desktop_app.ui.insights.charts import ActivityChart, LatencyChart
from desktop_app.ui.insights.quality import SearchQualityCard
from desktop_app.ui.rpc.stubs import remote_library
from desktop_app.ui.session import WindowSession
from desktop_app.ui.widgets.inputs import ValueComboBox

if TYPE_CHECKING:
    from desktop_app.learning import Latency, Stats

MAX_UNANSWERED_QUERIES = 12


class InsightsPage(QFrame):
    def __init__(self, session: WindowSession) -> None:
        super().__init__()
        self._session = session
        self._days = 30
        self.stats: Stats | None = None
        period = ValueComboBox(
            tr("Period"), {n: tr("Past {n} days", n=n) for n in (7, 30, 90)}, self._load_stats
        )
        period.select_value(self._days)
        self.stats_panel, self.quality = (
            w.DynamicPanel(w.create_column(spacing=14)),
            SearchQualityCard(session),
        )
        self.setLayout(w.create_page_layout(tr("Insights"), self.stats_panel, self.quality, tools=(period,)))

    def showEvent(self, event: QEvent) -> None:
        self._load_stats(self._days)

    def _load_stats(self, days: int) -> None:
        self._days = days
        self._session.client.call_in_queue("feedback", remote_library.learning.stats, days).add_callbacks(
            self, self._show_stats
        )

    def _show_stats(self, stats: Stats) -> None:
        self.stats = stats
        if not stats.searches + stats.answers:
            enabled_text = tr(
                "Search and ask for a while, and figures appear here. They stay on this computer."
            )
            disabled_text = tr("Learn from use is turned off under Settings, Privacy.")
            detail = enabled_text if self._session.settings.feedback else disabled_text
            self.stats_panel.set_widgets(
                w.create_card(24, w.create_empty_state("chart", tr("Nothing to show yet"), detail))
            )
            return
        latency_row = w.create_row(
            _create_latency_card(tr("Search time by stage"), stats.search_latency),
            _create_latency_card(tr("Time to answer"), stats.answer_latency),
            spacing=14,
        )
        activity = w.create_card(w.create_label(tr("Activity"), "strong"), ActivityChart(stats.activity))
        self.stats_panel.set_widgets(
            _create_metric_tiles(stats),
            activity,
            w.create_frame(latency_row),
            *self._create_unanswered_cards(stats),
        )

    def _create_unanswered_cards(self, stats: Stats) -> list[QWidget]:
        links = []
        for query, count in stats.found_nothing[:MAX_UNANSWERED_QUERIES]:
            text = formatting.format_single_line(query)[:60] + (f"  ×{count}" if count > 1 else "")
            links.append(
                w.create_button(text, partial(self._session.search_requested.emit, query), "source", "search")
            )
        return (
            [w.create_card(w.create_label(tr("Found nothing"), "strong"), w.create_column(*links, spacing=0))]
            if links
            else []
        )


def _create_metric_tiles(stats: Stats) -> QWidget:
    def format_rate(rate: float | None) -> str:
        return "–" if rate is None else f"{rate:.0%}"

    tiles = {
        tr("Searches / questions"): f"{stats.searches:,} / {stats.answers:,}",
        tr("First result opened"): format_rate(stats.first_opened_rate),
        tr("Answers refused"): format_rate(stats.refused_rate),
        tr("Failed their check"): format_rate(stats.failed_check_rate),
        tr("Answered from the cache"): format_rate(stats.cache_hit_rate),
        tr("Tokens read"): f"{stats.tokens_read:,}",
        tr("Tokens written"): f"{stats.tokens_written:,}",
        tr("Helpful / not helpful"): f"{stats.thumbs_up:,} / {stats.thumbs_down:,}",
    }
    grid = QGridLayout()
    grid.setContentsMargins(18, 16, 18, 16)
    grid.setSpacing(16)
    for index, (name, value) in enumerate(tiles.items()):
        grid.addLayout(
            w.create_column(w.ElidedLabel(value, "title"), w.ElidedLabel(name, "small"), spacing=0),
            *divmod(index, 4),
        )
    return w.create_frame(grid, "card")


def _create_latency_card(title: str, stages: Mapping[str, Latency]) -> QWidget:
    names = {
        "understand": tr("Understanding"),
        "keyword": tr("Keywords"),
        "vector": tr("Meaning"),
        "load": tr("Loading"),
        "present": tr("Presenting"),
        "rerank": tr("Reranking"),
        "quote": tr("Quote"),
        "first_token": tr("First word"),
        "total": tr("Total"),
    }
    labeled_stages = {
        names.get(stage, stage): stages[stage] for stage in sorted(stages, key=lambda s: s == "total")
    }
    chart = (
        LatencyChart(title, labeled_stages)
        if labeled_stages
        else w.create_label(tr("Nothing to show yet"), "small")
    )
    return w.create_card(w.ElidedLabel(title, "strong"), chart, None)
