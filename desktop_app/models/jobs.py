"""Runs downloads, conversion and training in a cancellable child process that reports progress."""

import errno
import importlib
import threading
import traceback
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from typing import assert_never

from desktop_app.child_process import Channel, ChannelClosedError, ChildProcess
from desktop_app.errors import LeafmarkError
from desktop_app.messages import Message
from desktop_app.results import OnProgress, Progress

# Prevents the libraries in a child process that loads a model from contacting the hub.
OFFLINE_ENVIRONMENT = {"HF_HUB_OFFLINE": "1", "TOKENIZERS_PARALLELISM": "false"}


@dataclass(frozen=True)
class JobProgress:
    progress: Progress


@dataclass(frozen=True)
class JobFailed:
    message: str


@dataclass(frozen=True)
class JobFinished:
    pass


type JobEvent = JobProgress | JobFailed | JobFinished


def raise_if_cancelled(cancel: threading.Event | None) -> None:
    if cancel and cancel.is_set():
        raise LeafmarkError(Message("models.cancelled"))


def require_torch() -> None:
    if not find_spec("torch"):
        raise LeafmarkError(Message("models.torch_missing"))


def run_job(
    target: str,
    name: str,
    *args: object,
    env: Mapping[str, str],
    progress: OnProgress | None,
    cancel: threading.Event | None,
) -> None:
    """Call `target(report_progress, name, *args)` in a child process.

    `target` is "module:function", and `name` is the model's name.
    """
    raise_if_cancelled(cancel)
    with ChildProcess(f"{__name__}:serve_job", target, name, args, env=env, low_priority=True) as child:
        while True:
            raise_if_cancelled(cancel)
            try:
                event: JobEvent = child.receive_message(timeout=0.1)
            except TimeoutError:
                continue
            except ChannelClosedError:
                raise LeafmarkError(Message("models.job_crashed", name=name)) from None
            match event:
                case JobProgress():
                    if progress:
                        progress(event.progress)
                case JobFailed():
                    raise LeafmarkError(event.message)
                case JobFinished():
                    return
                case _:
                    assert_never(event)


def serve_job(channel: Channel, target: str, name: str, args: tuple[object, ...]) -> None:
    module, function = target.split(":")

    def report_progress(progress: Progress) -> None:
        channel.send_message(JobProgress(progress))

    try:
        getattr(importlib.import_module(module), function)(report_progress, name, *args)
    except LeafmarkError as error:
        channel.send_message(JobFailed(error.message))
    except Exception as error:  # model loaders raise arbitrary exception types on invalid files
        traceback.print_exc()
        if isinstance(error, OSError) and error.errno == errno.ENOSPC:
            channel.send_message(JobFailed(Message("models.disk_full", name=name)))
        else:
            channel.send_message(
                JobFailed(Message("models.unusable", name=name, cause=summarize_error(error)))
            )
    else:
        channel.send_message(JobFinished())


def summarize_error(error: BaseException) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0][:200]
