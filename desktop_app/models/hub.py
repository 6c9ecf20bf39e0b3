"""Hugging Face requests with retries and resumable transfers. Only this module uses the network."""

import hashlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus
from pathlib import Path
from time import sleep
from typing import NamedTuple

import httpx2
from huggingface_hub import HfApi, constants, get_hf_file_metadata, get_session, hf_hub_url

RETRY_DELAYS_SECONDS = (1, 2, 4, 8, 16, 30)
# Until the hub has responded once, the machine is probably offline, which must be reported quickly.
FIRST_CONTACT_RETRY_COUNT = 1
FIRST_CONTACT_TIMEOUT_SECONDS = 15
MAX_RETRY_AFTER_SECONDS = 300
_TIMEOUT_SECONDS = max(30, constants.HF_HUB_DOWNLOAD_TIMEOUT)


class RemoteFile(NamedTuple):
    name: str
    url: str
    size: int | None
    etag: str  # the SHA-256 of a large file

    @property
    def content_key(self) -> str:
        """A local file name that changes with the content, so that two versions are never joined."""
        return hashlib.sha256(f"{self.name}\n{self.etag or self.url}".encode()).hexdigest()[:32]


class HubRepository:
    def __init__(self, endpoint: str, name: str, revision: str | None) -> None:
        """List the files of repository `name` at `revision`, or at its default branch if that is None."""
        self._endpoint, self._name = endpoint, name
        self._has_responded = False
        api = HfApi(endpoint, token=False)
        # On a thread, because the client's timeout applies separately to each of the hub's IP addresses.
        info = self._call_with_retries(
            lambda: (
                ThreadPoolExecutor(1)
                .submit(api.model_info, name, revision=revision)
                .result(_TIMEOUT_SECONDS if self._has_responded else FIRST_CONTACT_TIMEOUT_SECONDS)
            )
        )
        self._has_responded = True
        self._commit = info.sha or revision
        self.file_names = [file.rfilename for file in info.siblings or []]

    def get_file_metadata(self, file_name: str) -> RemoteFile:
        url = hf_hub_url(self._name, file_name, revision=self._commit, endpoint=self._endpoint)
        metadata = self._call_with_retries(
            lambda: get_hf_file_metadata(url, token=False, timeout=_TIMEOUT_SECONDS, endpoint=self._endpoint)
        )
        return RemoteFile(file_name, url, metadata.size, metadata.etag or "")

    def download_file(self, file: RemoteFile, path: Path, report_bytes: Callable[[int], None]) -> None:
        """Append the missing bytes of `file` to `path`, calling `report_bytes` with the size of `path`."""
        path.touch()
        self._call_with_retries(lambda: _append_missing_bytes(file, path, report_bytes), path)

    def _call_with_retries[T](self, request: Callable[[], T], output_path: Path | None = None) -> T:
        """Retry `request` after transient errors. The backoff restarts whenever `output_path` has grown."""
        retry_count = largest_size = 0
        while True:
            try:
                return request()
            except (httpx2.HTTPError, TimeoutError) as error:
                status = get_status_code(error)
                if status and status < 500 and status not in (408, 429):
                    raise
                self._has_responded |= status is not None
                if output_path and (size := output_path.stat().st_size) > largest_size:
                    retry_count, largest_size = 0, size
                if self._has_responded:
                    max_retry_count = len(RETRY_DELAYS_SECONDS)
                else:
                    max_retry_count = 0 if isinstance(error, TimeoutError) else FIRST_CONTACT_RETRY_COUNT
                if retry_count >= max_retry_count:
                    raise
                sleep(max(RETRY_DELAYS_SECONDS[retry_count], _get_retry_after_seconds(error)))
                retry_count += 1


def get_status_code(error: Exception) -> int | None:
    """Return the HTTP status that caused `error`, or None if there was no response."""
    response: httpx2.Response | None = getattr(error, "response", None)
    return None if response is None else response.status_code


def _get_retry_after_seconds(error: Exception) -> int:
    response: httpx2.Response | None = getattr(error, "response", None)
    value = "" if response is None else response.headers.get("Retry-After", "")
    return min(int(value), MAX_RETRY_AFTER_SECONDS) if value.isdecimal() else 0


def _append_missing_bytes(file: RemoteFile, path: Path, report_bytes: Callable[[int], None]) -> None:
    offset = path.stat().st_size
    if offset == file.size:
        return
    # Range offsets refer to the encoded body, so compression is disabled.
    headers = {"Accept-Encoding": "identity"}
    if 0 < offset < (file.size or 0):
        headers["Range"] = f"bytes={offset}-"
    with get_session().stream("GET", file.url, headers=headers, timeout=_TIMEOUT_SECONDS) as response:
        response.raise_for_status()
        # A server that ignores Range sends the whole file.
        with path.open("ab" if response.status_code == HTTPStatus.PARTIAL_CONTENT else "wb") as stream:
            for chunk in response.iter_bytes():
                stream.write(chunk)
                stream.flush()  # cancellation kills this process
                report_bytes(stream.tell())
    if (size := path.stat().st_size) < (file.size or 0):
        raise httpx2.ReadError(f"received {size} of {file.size} bytes")
