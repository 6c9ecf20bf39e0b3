"""Scores `ask` without a chat model, with the weights that Leafmark ships.

python -m tests.benchmarks.answers [--sets contracts statutes ...] [--show]

Those weights were fitted on these questions, except for reports. fit_answers.py gives held-out figures.
"""

import argparse
import statistics

from tests.benchmarks.answer_sets import DOCUMENT_SETS, PARAGRAPH_SETS, open_answer_set


def format_rate(outcomes):
    return f"{sum(outcomes) / len(outcomes):.1%} of {len(outcomes)}" if outcomes else "none"


def is_verbatim(library, citation):
    preview = library.preview(library.document(citation.path, citation.member), citation.start)
    text = "".join(passage.text for passage in preview.passages)
    return text.startswith(citation.quote, citation.start - preview.passages[0].start)


def is_right(question, answer):
    """Judge a paragraph set by the quote, and any other by its first three citations."""
    if question.file_stems:
        return any(expected.lower() in (answer.quote or "").lower() for expected in question.answers)
    return any(question.is_answered_by(item.path, item.page, item.quote) for item in answer.citations[:3])


def score_set(name, show_failures):
    library, questions = open_answer_set(name)
    right, wrong, refused, verbatim, times_ms = [], [], [], [], []
    with library:
        library.warm_up()
        for question in questions:
            answer = library.ask(question.text, use_model=False)
            times_ms.append(answer.timings_ms["quote"])
            verbatim += (is_verbatim(library, citation) for citation in answer.citations)
            if question.is_answerable:
                right.append(passed := is_right(question, answer))
                wrong.append(answer.found and not passed)
            else:
                refused.append(passed := not answer.found)
            if show_failures and not passed:
                print(f"  {question.text} {question.answers[:1]} -> {answer.kind}: {answer.quote!r}")
    print(
        f"{name}: right {format_rate(right)}; wrong {format_rate(wrong)}; unanswerable refused "
        f"{format_rate(refused)}; verbatim {format_rate(verbatim)}; "
        f"median {statistics.median(times_ms):.0f} ms",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", nargs="+", default=[*DOCUMENT_SETS, *PARAGRAPH_SETS, "office"])
    parser.add_argument("--show", action="store_true", help="print the failures")
    options = parser.parse_args()
    for name in options.sets:
        score_set(name, options.show)


if __name__ == "__main__":
    main()
