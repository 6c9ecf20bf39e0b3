"""Evaluates search on the user's questions, and fine-tunes the embedder on them."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFrame, QGridLayout, QMenu

from desktop_app.ui import widgets as w
from desktop_app.ui.i18n import localize_message, tr, tr_plural
from desktop_app.ui.insights.charts import format_milliseconds
from desktop_app.ui.rpc.stubs import CANCEL_EVENT, PROGRESS_CALLBACK, remote_library, remote_procedures
from desktop_app.ui.session import WindowSession
from desktop_app.ui.settings.models import switch_embedder
from desktop_app.ui.widgets import dialogs

if TYPE_CHECKING:
    from collections.abc import Callable

    from desktop_app.learning import Evaluation, Tuning


class SearchQualityCard(QFrame):
    def __init__(self, session: WindowSession) -> None:
        super().__init__()
        self._session = session
        self.scores, self.tuning_panel = w.DynamicPanel(), w.DynamicPanel()
        evaluate = w.attach_menu(
            w.create_button(tr("Evaluate"), variant="filter"),
            partial(self._fill_source_menu, self.start_evaluation),
        )
        tune = w.attach_menu(
            w.create_button(tr("Tune"), variant="filter"), partial(self._fill_source_menu, self.start_tuning)
        )
        evaluation_detail = tr(
            "Scores the present settings with and without the reranker, on questions whose files are known."
        )
        tuning_detail = tr(
            "Trains in the background. The result is offered only if it wins on questions held back."
        )
        parts = (
            w.create_form_row(tr("How good is search on your files?"), evaluation_detail, evaluate),
            self.scores,
            w.create_separator(),
            w.create_form_row(tr("Fit the embedder to your files"), tuning_detail, tune),
            self.tuning_panel,
        )
        w.set_variant(self, "card").setLayout(w.create_column(*parts, spacing=10, margins=16))

    def start_evaluation(self, file: str | None) -> None:
        call = self._session.start_job(
            "evaluate",
            tr("Evaluate"),
            remote_procedures.compare_modes,
            file,
            progress=PROGRESS_CALLBACK,
            cancel=CANCEL_EVENT,
        )
        call.add_callbacks(self, self._show_scores, partial(self._show_error, self.scores))

    def start_tuning(self, file: str | None) -> None:
        call = self._session.start_job(
            "tune",
            tr("Tune"),
            remote_library.learning.tune,
            file,
            progress=PROGRESS_CALLBACK,
            cancel=CANCEL_EVENT,
        )
        call.add_callbacks(self, self._show_tuning, partial(self._show_error, self.tuning_panel))

    def _fill_source_menu(self, run: Callable[[str | None], None], menu: QMenu) -> None:
        def run_on_file() -> None:
            if file := dialogs.select_input_file(self, tr("Choose a file of questions")):
                run(file)

        w.add_action(menu, tr("On my feedback"), lambda: run(None), "like")
        w.add_action(menu, tr("On a file of questions…"), run_on_file, "file")

    def _show_error(self, panel: w.DynamicPanel, error: str) -> None:
        panel.set_widgets(w.create_notice(localize_message(error)))

    def _show_scores(self, evaluation: Evaluation) -> None:
        count = tr_plural(evaluation.questions, "1 question", "{n} questions")
        rows = [[count, tr("Right file first"), tr("In the top ten"), "nDCG@10", tr("Median")]]
        for name, score in zip((tr("With the reranker"), tr("Without it")), evaluation.scores, strict=True):
            metrics = f"{score.first:.0%}", f"{score.top_ten:.0%}", f"{score.ndcg:.3f}"
            rows.append([name, *metrics, format_milliseconds(score.median_ms)])
        grid = QGridLayout()
        for row_index, texts in enumerate(rows):
            for column_index, text in enumerate(texts):
                grid.addWidget(w.create_label(text, "" if row_index else "small"), row_index, column_index)
        self.scores.set_widgets(
            w.create_frame(grid), *(w.create_notice(localize_message(text)) for text in evaluation.notices)
        )

    def _show_tuning(self, tuning: Tuning) -> None:
        outcome = tr(
            "On {n} questions held back, nDCG@10 went from {before} to {after}.",
            n=tuning.held_out,
            before=f"{tuning.before:.3f}",
            after=f"{tuning.after:.3f}",
        )
        if tuning.model:
            use_button = w.create_button(
                tr("Use it"), partial(switch_embedder, self, self._session, tuning.model), "primary"
            )
            verdict = w.create_notice(outcome, use_button, variant="offer", icon_name="check")
        else:
            verdict = w.create_notice(
                f"{outcome} {tr('That is no clear gain, so nothing was changed.')}", icon_name="info"
            )
        self.tuning_panel.set_widgets(
            verdict, *(w.create_notice(localize_message(text)) for text in tuning.notices)
        )
        self._session.show_notice(tr("Tuning has finished. The result is under Insights."))
