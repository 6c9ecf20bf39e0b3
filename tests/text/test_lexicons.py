import re

import pytest

from desktop_app.text.lexicon import LANGUAGES, load_lexicon, load_pattern


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("key", load_lexicon("en")["patterns"])
def test_pattern_agrees_with_its_examples(language, key):
    entry = load_lexicon(language)["patterns"][key]
    pattern = re.compile(load_pattern(key))
    assert entry["matches"] and entry["non_matches"]
    assert list(filter(pattern.search, entry["matches"] + entry["non_matches"])) == entry["matches"]
