"""Fits resources/answer_weights.json: passage ranking, sentence choice and the decision to answer.

    python -m tests.benchmarks.fit_answers [--write] [--all-configurations]

All sets but reports, whose licence allows evaluation only, are fitted together. The printed figures are held
out: each half of the questions is answered with weights that were fitted on the other half. `--write` then
fits on all of them. A short file's question is also asked without its evidence, which makes it unanswerable.
"""

import argparse
import json
import math
from collections import Counter, defaultdict
from dataclasses import asdict, dataclass, replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from desktop_app.answer.evidence import collect_evidence
from desktop_app.answer.operations.quote import select_cited_evidence, select_cited_spans, select_quote
from desktop_app.paths import get_resource_path
from desktop_app.search.passages import ranking
from desktop_app.search.passages.question_search import QuestionSearch
from desktop_app.search.passages.retrieval import RetrievedPassages
from desktop_app.search.passages.weights import WEIGHTS_FILE, AnswerWeights, get_configuration_name
from desktop_app.search.query.plan import SearchRequest
from desktop_app.search.question.plan import QuestionPlan
from tests.benchmarks.answer_sets import LabelledQuestion, open_answer_set

# The weight of one question of each set.
SET_WEIGHTS = {
    "contracts": 2.5, "statutes": 1.2, "reports": 0.0, "office-library": 1.5,
    "office": 1.2, "answers-zh": 0.7, "answers-en": 1.0, "zh-asks-en": 0.5,
}  # fmt: skip
MAX_CROSS_LANGUAGE_QUESTIONS = 80
# Each feature's sign: 1 or -1 where only that direction makes sense, and 0 where either does.
PASSAGE_FEATURES = {
    **dict.fromkeys("bm25_ratio expanded_bm25_ratio coverage body_coverage heading_coverage".split(), 1),
    **dict.fromkeys("heading_precision neighborhood_coverage document_coverage phrase_share".split(), 1),
    **dict.fromkeys("bm25_rank expanded_bm25_rank lacks_name lacks_name_nearby lacks_quantity".split(), -1),
    **dict.fromkeys(
        "lacks_answer_type lacks_period has_other_period is_outside_scope is_opening".split(), -1
    ),
    **{"is_heading_only": -1, "title_only": -1, "length": 0, "is_foreign": 0, "native_alternative": -1},
    **{"similarity": 1, "similarity_rank": -1, "feedback_similarity": 1, "foreign_similarity": 1},
    **{"logit": 1, "long_document_logit": 0},
}
SENTENCE_FEATURES = {
    **dict.fromkeys(
        "excerpt_probability is_in_passage coverage body_coverage adjacent_coverage logit".split(), 1
    ),
    **{"lacks_answer_type": -1, "is_unread": -1, "has_antecedent": 0, "length": 0},
}
DECISION_SIGNS = {
    **dict.fromkeys("logit sentence_logit similarity coverage sentence_coverage excerpt_coverage".split(), 1),
    **dict.fromkeys("heading_precision phrase_share document_coverage foreign_similarity".split(), 1),
    **dict.fromkeys("probability best_probability".split(), 1),
    **dict.fromkeys("title_only lacks_quantity lacks_period has_other_period lacks_code".split(), -1),
    **dict.fromkeys("lacks_name_nearby lacks_name_in_document unknown_share".split(), -1),
    **dict.fromkeys("largest_gap gap_count known_gap value_gap".split(), -1),
    **dict.fromkeys("bias is_foreign foreign_logit is_chinese is_bound expects_quantity is_open".split(), 0),
}
DECISION_FEATURES = {
    f"{regime}.{name}": sign
    for regime in ("provision", "document", "note")
    for name, sign in DECISION_SIGNS.items()
} | {"note.concept_count": 0}
RANKING_PENALTY, DECISION_PENALTY = 1.0, 0.5
STRUCK_WEIGHT = 0.15  # of a question that is asked without its evidence
# The labels name some right evidence, not all, so a miss on an answerable question is a weak negative.
MISS_WEIGHT = 0.35


@dataclass
class Example:
    set_name: str
    half: int
    question: LabelledQuestion
    search: QuestionSearch
    plan: QuestionPlan
    retrieved: RetrievedPassages
    gold_ids: set[int]
    is_struck: bool = False

    @property
    def weight(self):
        return SET_WEIGHTS[self.set_name] * (STRUCK_WEIGHT if self.is_struck else 1)


def load_examples(libraries, has_embedder, has_reranker):
    for name, (library, questions) in libraries.items():
        for index, question in enumerate(
            questions[: MAX_CROSS_LANGUAGE_QUESTIONS if name == "zh-asks-en" else None]
        ):
            request = SearchRequest(question.text, without=frozenset(["date"]))
            search = library._searcher.open_question(request)
            search.embedder = search.embedder if has_embedder else None
            search.reranker = search.reranker if has_reranker else None
            plan = search.plan_request(request)
            retrieved = search.retrieve_candidates(plan)
            gold_ids = {
                candidate.passage.id
                for candidate in retrieved.candidates
                if question.is_answered_by(candidate.document.path, candidate.passage.page, candidate.body)
            }
            example = Example(name, index % 2, question, search, plan, retrieved, gold_ids)
            yield example
            if gold_ids and name in ("office", "office-library", "zh-asks-en"):
                yield strike_evidence(example)


def strike_evidence(example):
    """Return `example` without the passages that hold its answer, or that are widened to one that does."""
    question, retrieved = example.question, example.retrieved
    others = [
        replace(candidate, features=dict(candidate.features))
        for candidate in retrieved.candidates
        for _, excerpt in example.search.iter_excerpts([candidate])
        if not question.is_answered_by(candidate.document.path, None, f"{candidate.body} {excerpt.text}")
    ]
    return replace(
        example,
        question=LabelledQuestion(question.text),
        retrieved=retrieved._replace(candidates=others),
        gold_ids=set(),
        is_struck=True,
    )


def build_matrix(feature_rows, signs):
    return np.array([[row.get(name, 0.0) for name in signs] for row in feature_rows], float)


def minimize_loss(compute_loss, signs, penalty):
    def compute_penalized_loss(weights):
        loss, gradient = compute_loss(weights)
        return loss + penalty * weights @ weights / 2, gradient + penalty * weights

    bounds = [(0 if sign > 0 else None, 0 if sign < 0 else None) for sign in signs.values()]
    weights = minimize(compute_penalized_loss, np.zeros(len(signs)), jac=True, bounds=bounds).x
    return {
        name: round(weight, 3)
        for name, weight in zip(signs, weights.tolist(), strict=True)
        if abs(weight) > 1e-3
    }


def fit_ranking(groups, signs):
    """Maximize the softmax probability of the gold rows. A group is (weight, feature rows, gold flags)."""
    groups = [(w, build_matrix(rows, signs), np.array(gold)) for w, rows, gold in groups if w and any(gold)]

    def compute_loss(weights):
        loss, gradient = 0.0, np.zeros(len(signs))
        for weight, matrix, gold in groups:
            masses = np.exp((scores := matrix @ weights) - scores.max())
            total, gold_total = masses.sum(), masses[gold].sum() + 1e-300
            loss += weight * math.log(total / gold_total)
            gradient += weight * (masses @ matrix / total - masses[gold] @ matrix[gold] / gold_total)
        return loss, gradient

    return minimize_loss(compute_loss, signs, RANKING_PENALTY)


def fit_decision(rows, signs):
    """Fit a logistic regression. A row is (weight, features, label)."""
    row_weights, labels = np.array([row[0] for row in rows]), np.array([row[2] for row in rows], float)
    matrix = build_matrix([row[1] for row in rows], signs)

    def compute_loss(weights):
        scores = matrix @ weights
        losses = np.logaddexp(0, scores) - labels * scores
        return row_weights @ losses, (row_weights * (expit(scores) - labels)) @ matrix

    return minimize_loss(compute_loss, signs, DECISION_PENALTY)


def rank_example(example, weights):
    example.search.weights = weights
    for candidate in example.retrieved.candidates:
        candidate.features = {
            name: value for name, value in candidate.features.items() if "logit" not in name
        }
    return example.search.rank_candidates(example.plan, example.retrieved)


def is_right(example, evidence):
    if not evidence.items:
        return False
    items = select_cited_evidence(evidence)
    quote = select_quote(items)
    spans = quote if example.question.file_stems else select_cited_spans(evidence, items, quote)[:3]
    return any(
        example.question.is_answered_by(span.document.path, span.passage.page, span.display_text)
        for span in spans
    )


def fit_weights(examples):
    examples = [example for example in examples if example.weight]

    def build_group(example, candidates):
        return (
            example.weight,
            [candidate.features for candidate in candidates],
            [candidate.passage.id in example.gold_ids for candidate in candidates],
        )

    for example in examples:
        ranking.add_relative_features(example.retrieved.candidates)
    retrieval_signs = {name: sign for name, sign in PASSAGE_FEATURES.items() if "logit" not in name}
    retrieval = fit_ranking(
        [build_group(example, example.retrieved.candidates) for example in examples], retrieval_signs
    )
    weights = AnswerWeights(retrieval, retrieval, {}, {})
    rankings = [(example, rank_example(example, weights)) for example in examples if example.gold_ids]
    groups = [build_group(e, result.candidates[: result.scored_count]) for e, result in rankings]
    weights = replace(weights, ranking=fit_ranking(groups, PASSAGE_FEATURES))

    groups = []
    for example, _ in rankings:
        items = collect_evidence(example.search, rank_example(example, weights)).items
        sentences = [sentence for item in items[:3] for sentence in item.sentences]
        spans = [sentence.span for sentence in sentences]
        gold = [
            example.question.is_answered_by(span.document.path, None, span.display_text) for span in spans
        ]
        groups.append((example.weight, [sentence.features for sentence in sentences], gold))
    weights = replace(weights, sentence=fit_ranking(groups, SENTENCE_FEATURES))

    rows = []
    for example in examples:
        evidence = collect_evidence(example.search, rank_example(example, weights))
        if evidence.log_odds > -math.inf:
            label = is_right(example, evidence)
            is_miss = example.question.is_answerable and not label
            rows.append((example.weight * (MISS_WEIGHT if is_miss else 1), evidence.features, label))
    return replace(weights, decision=fit_decision(rows, DECISION_FEATURES))


def score_examples(examples, weights, counts):
    """Add the outcome of each of `examples` under `weights` to the `counts` of its set."""
    for example in examples:
        if example.is_struck:
            continue
        result = rank_example(example, weights)
        evidence = collect_evidence(example.search, result)
        question, count = example.question, counts[example.set_name]
        if not question.is_answerable:
            count.update(unanswerable=1, refused=not evidence.is_answer)
            continue
        hits = example.search.build_hits(result, 5)
        right = is_right(example, evidence)
        count.update(
            answerable=1,
            recall=any(question.is_answered_by(hit.path, hit.page, hit.text) for hit in hits),
            right=right and evidence.is_answer,
            wrong=evidence.is_answer and not right,
        )


def print_counts(counts):
    for name, count in counts.items():
        rates = ", ".join(
            f"{key} {count[key] / count['answerable']:.3f}" for key in ("right", "wrong", "recall")
        )
        refused = f"; refused {count['refused']} of {count['unanswerable']}" * bool(count["unanswerable"])
        print(f"  {name}: {rates}@5 of {count['answerable']}{refused}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="save the weights fitted on all questions")
    parser.add_argument("--all-configurations", action="store_true", help="also fit for missing models")
    options = parser.parse_args()
    libraries = {name: open_answer_set(name) for name in SET_WEIGHTS}
    path = get_resource_path(WEIGHTS_FILE)
    configurations = json.loads(path.read_bytes())
    for models in [(True, True), (True, False), (False, True), (False, False)][
        : 4 if options.all_configurations else 1
    ]:
        print(get_configuration_name(*models))
        examples = list(load_examples(libraries, *models))
        counts = defaultdict(Counter)
        for half in (0, 1):
            weights = fit_weights([example for example in examples if example.half != half])
            score_examples([example for example in examples if example.half == half], weights, counts)
        print_counts(counts)
        if options.write:
            configurations[get_configuration_name(*models)] = asdict(fit_weights(examples))
            path.write_text(json.dumps(configurations, indent=1) + "\n")


if __name__ == "__main__":
    main()
