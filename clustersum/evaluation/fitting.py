"""Fits a profile to documents with references: from nothing, or on top of another profile."""

import warnings
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import StandardScaler

from clustersum.encoding.static import StaticEncoder
from clustersum.evaluation.choice_fitting import fit_choice
from clustersum.evaluation.corpus import Example
from clustersum.salience.features import SENTENCE_FEATURES, WORD_FEATURES, Features
from clustersum.salience.model import word_likelihood
from clustersum.salience.profile import Profile, boilerplate_key
from clustersum.text.bag import stems
from clustersum.text.words import HAS_HAN, normalize

_MOST_WORDS = 6000
_LEAST_DOCUMENTS = 5  # rarer words and sentences are not stored
_BOILERPLATE_SHARE = 0.01
_ODDS_SHRINKAGE = 8.0
_CUE_SHRINKAGE = 20.0
_SAMPLES, _SAMPLES_OF_A_DOCUMENT = 300_000, 200
_NETWORKS, _UNITS = 4, 20
_EQUAL_TRUST = 150  # documents at which a corpus counts as much as the profile beneath it


def fit_profile(examples: list[Example], encoder: StaticEncoder, base: Profile | None) -> Profile:
    trust = len(examples) / (len(examples) + _EQUAL_TRUST) if base else 1.0
    sizes = Counter(example.corpus for example in examples)
    # A large corpus counts for more than a small one, but not in proportion.
    weights = np.array([sizes[e.corpus] ** -0.75 / (1 + e.weak) for e in examples])
    profile = Profile(_word_table(examples, weights, base, trust), _boilerplate(examples))
    features = [Features([e.document], encoder, profile) for e in examples]
    profile = _with_word_model(profile, examples, features, weights, base, trust)

    word_weights = np.array(list(profile.word_model.values()))
    tables = []
    for described in features:
        described.own_odds = profile.describe(described.bag.words)[1]
        tables.append(described.of_sentences(word_likelihood(described, word_weights)).T)
    targets = _targets(examples)
    hidden, output = _fit_networks(tables, targets, weights)
    if base:
        before = [base.hidden.get(name, [0] * len(base.output)) for name in SENTENCE_FEATURES]
        hidden = np.concatenate([hidden, before], axis=1)
        output = np.concatenate([output * trust, np.array(base.output) * (1 - trust)])
    named = dict(zip(SENTENCE_FEATURES, hidden.round(4).tolist(), strict=True))
    misses = [t - np.maximum(x @ hidden, 0) @ output for x, t in zip(tables, targets, strict=True)]
    words = _with_cues(profile.words, features, misses, weights)
    profile = replace(profile, words=words, hidden=named, output=output.round(5).tolist())
    for described in features:
        described.cues = profile.describe(described.bag.words)[-1]
    return replace(profile, choice=fit_choice(examples, features, profile, encoder, base))


def _word_table(
    examples: list[Example], weights: np.ndarray, base: Profile | None, trust: float
) -> dict[str, list[float]]:
    """A word's share is taken among the documents in its own script."""
    shares: dict[str, float] = defaultdict(float)
    documents: Counter[str] = Counter()
    chinese = np.array([2 * len(HAS_HAN.findall("".join(e.bag.words[:50]))) > 50 for e in examples])
    totals = [weights[~chinese].sum(), weights[chinese].sum()]
    for example, weight, is_chinese in zip(examples, weights, chinese.tolist(), strict=True):
        words = [w for w in example.bag.words if bool(HAS_HAN.match(w)) == is_chinese]
        documents.update(words)
        for word in words:
            shares[word] += weight / totals[is_chinese]
    frequent = [word for word in shares if documents[word] >= _LEAST_DOCUMENTS]
    table = {word: list(row) for word, row in base.words.items()} if base else {}
    for word in sorted(frequent, key=lambda word: -shares[word])[:_MOST_WORDS]:
        share, odds, cue = table.get(word, (0.0, 0.0, 0.0))
        table[word] = [round(share + trust * (shares[word] - share), 3), odds, cue]
    return table


def _boilerplate(examples: list[Example]) -> frozenset[str]:
    """Sentences that recur across documents and that their references pass over."""
    seen: Counter[str] = Counter()
    used: Counter[str] = Counter()
    for example in {example.text: example for example in examples}.values():
        keys = list(map(boilerplate_key, example.document.identities))
        seen.update(keys)
        used.update(k for k, overlap in zip(keys, example.overlaps, strict=True) if overlap > 0.8)
    least = max(_LEAST_DOCUMENTS, _BOILERPLATE_SHARE * len(examples))
    return frozenset(key for key, count in seen.items() if count >= least and used[key] * 4 < count)


def _with_word_model(
    profile: Profile,
    examples: list[Example],
    features: list[Features],
    weights: np.ndarray,
    base: Profile | None,
    trust: float,
) -> Profile:
    tables = [described.of_words().T.astype(np.float32) for described in features]
    used = []
    for example in examples:
        reference = set(stems(normalize(example.reference)))
        used.append(np.array([word in reference for word in example.bag.words]))
    x, y = _sample(tables, used, weights, seed=0)
    scaler = StandardScaler().fit(x)
    fitted = np.zeros(len(WORD_FEATURES))
    if 0 < y.sum() < len(y):
        regression = LogisticRegression(max_iter=200).fit(scaler.transform(x), y)
        fitted = _unscaled(regression.coef_.T, regression.intercept_, scaler)[:, 0]
    if base:
        fitted = trust * fitted + (1 - trust) * np.array(
            [base.word_model[n] for n in WORD_FEATURES]
        )

    # One Newton step for each word's own odds, shrunk towards what they were.
    numbers = {word: number for number, word in enumerate(profile.words)}
    surprise, evidence = np.zeros((2, len(numbers) + 1))
    for described, in_reference in zip(features, used, strict=True):
        rows = [numbers.get(word, -1) for word in described.bag.words]
        likelihood = word_likelihood(described, fitted)
        surprise[rows] += in_reference - likelihood
        evidence[rows] += likelihood * (1 - likelihood)
    steps = (surprise / (evidence + _ODDS_SHRINKAGE)).tolist()
    words = {
        w: [share, round(odds + steps[numbers[w]], 2), cue]
        for w, (share, odds, cue) in profile.words.items()
    }
    word_model = dict(zip(WORD_FEATURES, fitted.round(5).tolist(), strict=True))
    return replace(profile, words=words, word_model=word_model)


def _with_cues(
    words: dict[str, list[float]],
    features: list[Features],
    misses: list[np.ndarray],
    weights: np.ndarray,
) -> dict[str, list[float]]:
    """Words such as "decided" or "pictured" say more of their sentence than the network sees."""
    numbers = {word: number for number, word in enumerate(words)}
    bags = [described.bag for described in features]
    columns = [np.array([numbers.get(w, len(words)) for w in b.words])[b.columns] for b in bags]
    starts = np.cumsum([0, *np.concatenate([np.diff(bag.starts) for bag in bags])])
    presence = np.concatenate([described.presence for described in features])
    table = csr_array(
        (presence, np.concatenate(columns), starts), (len(starts) - 1, len(words) + 1)
    )
    table = table[:, :-1]
    before = np.array([cue for _, _, cue in words.values()])
    sizes = np.array([bag.size for bag in bags])
    shares = (weights * sizes**-0.85).repeat(sizes)
    left = np.concatenate([miss - miss.mean() for miss in misses]) - table @ before
    ridge = Ridge(_CUE_SHRINKAGE, fit_intercept=False, solver="lsqr")
    steps = ridge.fit(table, left, shares / shares.mean()).coef_ if words else before
    cues = (before + steps).round(2).tolist()
    return {
        w: [share, odds, cue + 0.0]
        for (w, (share, odds, _)), cue in zip(words.items(), cues, strict=True)
    }


def _targets(examples: list[Example]) -> list[np.ndarray]:
    """Overlaps, centred in each document, and scaled by its and its corpus's spread."""
    spreads = np.array([example.overlaps.std() for example in examples])
    corpora = np.array([example.corpus for example in examples])
    usual = {corpus: spreads[corpora == corpus].mean() for corpus in set(corpora)}
    return [
        (e.overlaps - e.overlaps.mean()) / ((spread + usual[e.corpus]) / 2 + 1e-9)
        for e, spread in zip(examples, spreads, strict=True)
    ]


def _fit_networks(
    tables: list[np.ndarray], targets: list[np.ndarray], weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Several small networks side by side: their mean is steadier than one large one."""
    hidden, output, offset = [], [], 0.0
    for seed in range(_NETWORKS):
        x, y = _sample(tables, targets, weights, seed)
        scaler = StandardScaler().fit(x)
        network = MLPRegressor(
            hidden_layer_sizes=(_UNITS,),
            alpha=0.3 + 300 / len(tables),
            batch_size=512,
            learning_rate_init=0.003,
            max_iter=8,
            random_state=seed,
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            network.fit(scaler.transform(x), y)
        hidden.append(_unscaled(network.coefs_[0], network.intercepts_[0], scaler))
        output.append(network.coefs_[1][:, 0])
        offset += network.intercepts_[1][0]
    always_on = np.eye(len(SENTENCE_FEATURES))[:, -1:]
    return np.concatenate([*hidden, always_on], axis=1), np.append(output, offset) / _NETWORKS


def _sample(
    tables: list[np.ndarray], targets: list[np.ndarray], weights: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Rows drawn so that a long document does not drown a short one."""
    lengths = np.array([len(table) for table in tables])
    chances = (weights * lengths**-0.85).repeat(lengths)
    size = min(_SAMPLES, 100_000 + _SAMPLES_OF_A_DOCUMENT * len(tables))
    rows = np.random.default_rng(seed).choice(len(chances), size, p=chances / chances.sum())
    return np.concatenate(tables)[rows].astype(float), np.concatenate(targets)[rows]


def _unscaled(weights: np.ndarray, intercepts: np.ndarray, scaler: StandardScaler) -> np.ndarray:
    """Fold the scaler into the weights, and the intercepts into the last, constant feature."""
    varied = scaler.var_ > 1e-12  # nothing was learned of a feature that never varied
    raw = weights * (varied / scaler.scale_)[:, None]
    raw[-1] = intercepts - scaler.mean_ @ raw
    return raw
