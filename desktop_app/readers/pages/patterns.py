"""The patterns of `resources/lexicons/pages.toml`, and those that several layout stages share."""

import re

from desktop_app.text.lexicon import load_lexicon


def _compile_pattern(key: str) -> re.Pattern[str]:
    return re.compile(load_lexicon("pages")[key], re.IGNORECASE)


CONTENTS_TITLE = _compile_pattern("contents_title")
PAGE_NUMBER = _compile_pattern("page_number")
TABLE_CAPTION = _compile_pattern("table_caption")
TOTAL_LABEL = _compile_pattern("total_label")
PERIOD = _compile_pattern("period")
CONTINUED = _compile_pattern("continued")
CONNECTOR = _compile_pattern("connector")
PLACEHOLDER = _compile_pattern("placeholder")
BULLET = re.compile(r"[•●○◦▪■□◆◇►▶➢✓✔☐☑☒·\uf020-\uf0ff]")
LIST_NUMBER = re.compile(
    r"(?:\(?(?:\d{1,3}|[a-zA-Z]|[ivx]{1,5})[.)]|\d{1,2}(?:\.\d{1,2})+\.?|⁽?[⁰¹²³⁴-⁹]+⁾?)(?= |$)"
    r"|（[\d一二三四五六七八九十]+）|[\d一二三四五六七八九十]+、|第[\d一二三四五六七八九十百千零]+[条章节]"
)
SENTENCE_END = re.compile(r"[.!?:;。！？：；][\"'”’)）]*[⁰¹²³⁴-⁹⁽⁾]*$")


def is_list_marker(text: str) -> bool:
    return bool(BULLET.fullmatch(text) or LIST_NUMBER.fullmatch(text))
