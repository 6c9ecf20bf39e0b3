"""Formats names, locations, dates and sizes for display."""

import os
import re
import unicodedata
from datetime import date

from PySide6.QtCore import QDate, QLocale

from desktop_app import citations
from desktop_app.paths import is_within_directory
from desktop_app.results import Citation, Hit, Progress, Status
from desktop_app.text.blocks import format_labeled_row
from desktop_app.ui.i18n import get_language, is_chinese, tr, tr_plural

# Undecodable bytes, control characters, and the direction marks that can disguise an extension.
_UNPRINTABLE = re.compile("[\ud800-\udfff\x00-\x08\x0b-\x1f\u202a-\u202e\u2066-\u2069]")
_WRAPPED = re.compile(r"^(.*[^\s.:;!?。：；！？]) *\n *(?=[^\W\d])", re.MULTILINE)
_TABLE_ROW = re.compile(r"\S(?:\t| \| |   )|\d[%)]?$")  # cell separators, or a final figure


def sanitize_text(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text)


def format_single_line(text: str) -> str:
    return sanitize_text(" ".join(text.split()))


def unwrap_lines(text: str) -> str:
    """Return `text` without the hard line breaks that PDFs and plain files have inside sentences."""

    def join_line(match: re.Match[str]) -> str:
        line = match[1]
        # The first characters are skipped, because a tab may follow a clause number.
        is_row = _TABLE_ROW.search(line, 8) and not match.string[match.end()].islower()
        return match[0] if is_row or len(line.encode()) < 40 else line + " " * line[-1].isascii()

    return _WRAPPED.sub(join_line, sanitize_text(text.replace("\r", "")))


def get_utf16_length(text: str) -> int:
    """Return the length of `text` in UTF-16 code units, which Qt uses for positions."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def format_file_name(path: str, member: str | None = None) -> str:
    return format_single_line((os.path.basename(path) or path) + (f" › {member}" if member else ""))


def format_model_name(name: str) -> str:
    return format_file_name(name).removesuffix("-GGUF")


def abbreviate_path(path: str) -> str:
    home = os.path.expanduser("~")
    return format_single_line(
        "~" + path[len(home) :] if os.name != "nt" and is_within_directory(path, home) else path
    )


def format_position(citation: Citation) -> str:
    return format_single_line(citations.format_position(citation, get_language()))


def format_citation_source(citation: Citation) -> str:
    return join_with_dots(format_file_name(citation.path, citation.member), format_position(citation))


def format_quote(citation: Citation) -> str:
    """Return the quote of `citation`. Each table row is a line, and is labeled with its headers."""
    if not citation.headers:
        return unwrap_lines(citation.quote.strip().lstrip("# "))
    rows = (format_labeled_row(row, citation.headers) for row in citation.quote.split("\n"))
    return sanitize_text("\n".join(filter(None, rows)))


def format_cited_quote(citation: Citation) -> str:
    return f"{format_quote(citation)}\n— {citations.format_citation(citation, get_language())}"


def format_hit_location(hit: Hit) -> str:
    """Return the nearest heading and the page, row or line of `hit`."""
    return format_position(citations.cite_passage(hit.document, hit.passage))


def join_with_dots(*parts: str | None) -> str:
    return " · ".join(part for part in parts if part)


def format_date(seconds: float) -> str:
    try:
        local_date = date.fromtimestamp(seconds)
    except OverflowError, OSError, ValueError:  # an email header can hold any date
        return ""
    if (age_days := (date.today() - local_date).days) in (0, 1):
        return tr("Yesterday") if age_days else tr("Today")
    pattern = "yyyy年M月d日" if is_chinese() else "d MMM yyyy"
    return QLocale().toString(QDate(local_date.year, local_date.month, local_date.day), pattern)


def format_size(byte_count: int) -> str:
    return f"{byte_count / 1e9:.1f} GB" if byte_count >= 1e9 else f"{max(byte_count / 1e6, 1):.0f} MB"


def format_duration(seconds: float) -> str:
    if seconds < 60:
        return tr("under a minute")
    if seconds < 5400:
        return tr("about {n} min", n=round(seconds / 60))
    return tr("about {n} hours", n=round(seconds / 3600))


def format_progress(progress: Progress) -> str:
    names = {
        "scan": tr("Looking for files"),
        "read": tr("Reading files"),
        "embed": tr("Indexing meaning"),
        "ocr": tr("Reading scans"),
        "tidy": tr("Tidying the index"),
        "download": tr("Downloading a model"),
        "convert": tr("Preparing a model"),
        "tune": tr("Training"),
        "evaluate": tr("Scoring"),
    }
    name = names.get(progress.stage, tr("Working"))
    return f"{name} {min(progress.done / progress.total, 1):.0%}" if progress.total else name


def format_status(status: Status) -> str:
    if status.paused:
        return tr("Indexing is paused")
    if status.activity:
        return format_progress(status.activity[0])
    if offline := sum(not folder.online for folder in status.folders):
        return tr_plural(offline, "1 folder is offline", "{n} folders are offline")
    if any(folder.pending for folder in status.folders):
        return tr("Waiting to index")
    return tr("Up to date") if status.folders else tr("No folders yet")


def format_time_left(status: Status) -> str:
    if not status.seconds_left or status.paused:
        return ""
    return tr("{time} left", time=format_duration(status.seconds_left))


def has_wide_characters(text: str) -> bool:
    """Return whether `text` contains East Asian wide characters."""
    return not text.isascii() and any(unicodedata.east_asian_width(character) == "W" for character in text)
