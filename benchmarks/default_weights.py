"""Fit the weights and the confidence that ship in translator/rerank/defaults, on development sets only.

Most users never tune, so one set of weights is fitted to all the sets of domains.py at once. Each domain is also
reported with weights that never saw it. Proposals depend on the weights, so a second run may move them a little.
"""

import json
from dataclasses import replace

import harness
import numpy as np
from domains import MOVED, Domains
from scipy.optimize import minimize
from scipy.special import expit
from scipy.stats import spearmanr

import pivots
from pivots.indexer.runtime.sharing import sharing
from pivots.translator.evaluation.metrics import bleu_score, chrf_score
from pivots.translator.evaluation.scorer import Scorer
from pivots.translator.features import FEATURES
from pivots.translator.rerank.confidence import signs_of_quality
from pivots.translator.rerank.methods import METHODS
from pivots.translator.rerank.ranking import rank
from pivots.translator.rerank.weights import LinearModel, Shortlist
from pivots.translator.tuning.cascade import CascadeTuner, make_samples
from pivots.translator.tuning.expected_score import log_chrf, smooth_log_bleu

DEFAULTS = harness.ROOT / "translator/rerank/defaults"
# The other features depend on the decoder or the language pair, or gained nothing in cross-validation.
FITTED = """departure character_ratio lm_3 familiarity relevance picture_words copied_words
foreign_words unlisted_words disagreeing_nouns dictionary_coverage dropped_words unsupported_words source_coverage
source_support picture_similarity proposal_sense proposal_odds proposal_word proposal_label"""
# The metrics hardly see grammar, spelling or a needless change. Left free, these drift that way and score no better.
ANCHORS = {"model_odds": 2.0, "source_similarity": 10.0, "respelled_words": -10.0, "unguided_departure": -3.0}
# Ordinary text has too few ties, open genders and ambiguous words to teach these.
# They were chosen with `senses.py --split dev`.
SIGHT = {"picture_reading": 1000.0, "picture_gender": 15.0}
SENSE_BONUS = 10.0
FINALISTS = 4
FREEDOM = 2.5  # there is no prior worth staying near
TIMES = {"captions, German": 3, "captions, French": 2}  # that a set counts, as its gains are the least noisy
WORSE = 0.35  # the cost of making all rows worse, in units of log score
BLEU, CHRF, BETTER_ROWS, WORSE_ROWS, ROWS = slice(10), slice(10, 28), 28, 29, 30


def objective(sums):
    return (
        smooth_log_bleu(sums[..., BLEU]) / 2
        + log_chrf(sums[..., CHRF])
        - WORSE * sums[..., WORSE_ROWS] / sums[..., ROWS]
    )


def part_statistics(translation, reference):
    """For each part, those of the whole with each of its hypotheses, less the other parts' share of them."""
    parts = translation.parts or [translation]
    firsts, assemble = [part.evidence.texts[0] for part in parts], translation.assemble or "".join
    metrics = Scorer([[reference]], ["bleu", "chrf"], False, None).metrics.values()
    for at, part in enumerate(parts):
        wholes = [assemble([*firsts[:at], text, *firsts[at + 1 :]]) for text in part.evidence.texts]
        rows = np.hstack([metric.statistics([wholes])[0] for metric in metrics])
        gains = len(parts) * (chrf_score(rows[:, CHRF]) - chrf_score(rows[0, CHRF]))
        yield np.column_stack(
            [rows - rows[0] * (1 - 1 / len(parts)), gains > MOVED, gains < -MOVED, np.ones(len(rows))]
        )


def samples_of(jobs):
    """One for each sentence. Those of a text that has several are no use for the confidence."""
    samples, alone = [], []
    for job in jobs:
        translator = job.translator()
        translations, reranker = job.translations(translator), translator.reranker
        pairs = zip(translations, job.rows, strict=True)
        statistics = [rows for translation, row in pairs for rows in part_statistics(translation, row[2])]
        parts = [(part.segment, len(whole.parts) < 2) for whole in translations for part in whole.parts or [whole]]
        features = reranker.features([*FITTED.split(), *ANCHORS])
        made = make_samples(reranker, [segment for segment, _ in parts], statistics, features)
        samples += made
        alone += [sample for sample, (_, is_alone) in zip(made, parts, strict=True) if is_alone]
    return samples, alone


def fitted(method, sets):
    names = [name for name in (*FITTED.split(), *ANCHORS) if name in METHODS[method].features]
    counted = [samples for name, samples in sets.items() for _ in range(TIMES.get(name, 1))]
    freedom = {name: 0.0 if name in ANCHORS else FREEDOM for name in names}
    tuner = CascadeTuner(counted, {name: FEATURES[name] for name in names}, objective, freedom)
    return tuner.tune(replace(pivots.Weights.default(method), model=LinearModel(ANCHORS), without={}))


def with_sight(model):
    """The picture is held against the last few hypotheses only."""
    has_finalists = model.shortlists and model.shortlists[-1].keep == FINALISTS
    shortlists = model.shortlists if has_finalists else (*model.shortlists, Shortlist(FINALISTS, model.weights))

    def raised(weights):
        return {**weights, "proposal_sense": round(weights["proposal_sense"] + SENSE_BONUS, 4)}

    return LinearModel(raised(model.weights) | SIGHT, tuple(Shortlist(s.keep, raised(s.weights)) for s in shortlists))


def model_for(sample, weights):
    return weights.model_for(True, sample.table.evidence.neighbours is not None)


def gains(samples, weights):
    before = sum(sample.statistics[0] for sample in samples)
    after = sum(sample.chosen(model_for(sample, weights)) for sample in samples)
    bleu, chrf = (f(after[part]) - f(before[part]) for f, part in ((bleu_score, BLEU), (chrf_score, CHRF)))
    return f"{bleu:+.1f}", f"{chrf:+.1f}", f"{after[BETTER_ROWS]:.0f} : {after[WORSE_ROWS]:.0f}"


def fitted_confidence(sets, weights):
    """A logistic regression from the signs of quality to sentence chrF."""
    rows, targets, origins = [], [], []
    for name, samples in sets.items():
        for sample in samples:
            choice = rank(sample.table, model_for(sample, weights), sample.allowed).choice
            rows.append(signs_of_quality(sample.table.evidence, choice, sample.table.columns) | {"intercept": 1.0})
            targets.append(chrf_score(sample.statistics[choice, CHRF]) / 100)
            origins.append(name)
    names = list(dict.fromkeys(name for row in rows for name in row))
    signs, targets = np.array([[row.get(name, np.nan) for name in names] for row in rows]), np.array(targets)
    usual = np.nanmean(signs, axis=0)
    signs = np.where(np.isnan(signs), usual, signs)
    found = minimize(lambda w: ((expit(signs @ w) - targets) ** 2).sum() + 0.1 * w @ w, np.zeros(len(names))).x
    within = {name: np.array(origins) == name for name in dict.fromkeys(origins) if origins.count(name) >= 50}
    ranks = [(name, f"{spearmanr(signs[rows] @ found, targets[rows])[0]:.2f}") for name, rows in within.items()]
    harness.print_table(("Development set", "Spearman's rho of the confidence"), ranks)
    return dict(zip(names, np.column_stack([found, usual]).round(4).tolist(), strict=True))


def main():
    data = harness.options(__doc__).parse_args().data
    with harness.scratch() as work, sharing():
        made = {name: samples_of(jobs) for name, jobs in Domains(data, work).development_sets().items()}
        sets = {name: samples for name, (samples, _) in made.items()}
        fitted("fast", sets).save(DEFAULTS / "fast.json")
        weights = fitted("full", sets)
        weights.with_models(with_sight).save(DEFAULTS / "full.json")
        confidence = fitted_confidence({name: alone for name, (_, alone) in made.items()}, weights)
        (DEFAULTS / "confidence.json").write_text(json.dumps(confidence, indent=2) + "\n")
        rows = []
        for domain in dict.fromkeys(name.partition(",")[0] for name in sets):
            unseen = fitted("full", {name: samples for name, samples in sets.items() if not name.startswith(domain)})
            within = (name for name in sets if name.startswith(domain))
            rows += [(name, *gains(sets[name], unseen), *gains(sets[name], weights)) for name in within]
    columns = "BLEU", "chrF", "better : worse"
    harness.print_table(("Development set", *(f"Unseen: {column}" for column in columns), *columns), rows)


if __name__ == "__main__":
    main()
