"""Fine-tunes an embedder on questions and the passages that answer them."""

import shutil
import threading
from collections.abc import Sequence
from pathlib import Path

from desktop_app.errors import LeafmarkError
from desktop_app.messages import Message
from desktop_app.models.jobs import OFFLINE_ENVIRONMENT, require_torch, run_job
from desktop_app.models.store import ModelStore
from desktop_app.results import OnProgress


def tune_embedder(
    store: ModelStore,
    base_name: str,
    pairs: Sequence[tuple[str, str]],
    output_directory: Path,
    progress: OnProgress | None = None,
    cancel: threading.Event | None = None,
) -> None:
    """Fine-tune `base_name` on `pairs` and save it in `output_directory`, which must be absent or empty.

    The store keeps only converted weights, so a hub model is downloaded again.
    """
    require_torch()
    if output_directory.exists() and any(output_directory.iterdir()):
        raise LeafmarkError(Message("models.directory_not_empty", folder=output_directory))
    with store.open_workspace("tuning", base_name, progress, cancel) as workspace:
        source = store.fetch_source("embedder", base_name, workspace, progress, cancel)
        run_job(
            "desktop_app.models.build.training:train_embedder",
            base_name,
            *(source, list(pairs), workspace / "tuned"),
            env=OFFLINE_ENVIRONMENT,
            progress=progress,
            cancel=cancel,
        )
        shutil.copytree(workspace / "tuned", output_directory, dirs_exist_ok=True)
