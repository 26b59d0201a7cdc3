"""Fits the weights by which a whole summary is chosen.

Each task offers many summaries of one document, with chances that rise with their worth. The
weights make a reader's own choice likely, and the expected ROUGE high.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from clustersum.encoding.static import StaticEncoder
from clustersum.evaluation.corpus import Example
from clustersum.evaluation.rouge import grams, tokenize
from clustersum.salience.features import Features
from clustersum.salience.merits import MERITS
from clustersum.salience.model import SalienceModel
from clustersum.salience.profile import Profile
from clustersum.salience.shortlist import contenders
from clustersum.salience.terms import JUMPS, NEEDS, TERMS
from clustersum.salience.topics import find_topics
from clustersum.selection.budget import UNLIMITED, Budget
from clustersum.selection.search import longest_run
from clustersum.settings import Settings
from clustersum.steps.options import Options, options_of, room_in
from clustersum.text.document import read_document
from clustersum.text.flaws import FLAWS
from clustersum.text.words import count_words

# Of each kind of task: ROUGE counts in points, and the others by their log-likelihood.
_WEIGHTS = {"rouge": 8, "reader": 1, "graded": 200, "digest": 70, "points": 2, "minutes": 10}
_SHARPNESS = 1.5  # expected ROUGE wants large weights, and would else get them from the readers'
_DEPARTURE = 2.5  # to spoil a good opening is this much worse than to miss a better summary
_DOCUMENTS_OF_A_CORPUS = 500
_SUMMARIES = 120
_SHRINKAGE, _EQUAL_TRUST = 1e-3, 150
# References do not show what reads badly, so these only cost, and only readers set them.
_READERS_OWN = (
    *FLAWS,
    *JUMPS,
    *NEEDS,
    "scrap",
    "unended",
    "item",
    "fragment*talk",
    "leans*talk",
    "question*talk",
)
# These mislead, yet are too rare among the labels to be weighed by them. They cost at least this.
_MISLEADING = {"splice": -12.0, "undenied": -2.5}
# A budget is topped up anyway. More reward for length would only let boilerplate in.
_MOST = dict.fromkeys((*_READERS_OWN, "size*budget"), 0.0) | _MISLEADING


class Task(NamedTuple):
    terms: np.ndarray  # summaries by TERMS
    wanted: np.ndarray  # for each summary: whether it is right, or else its ROUGE
    group: str  # tasks of a group share one weight
    share: float = 1


def fit_choice(
    examples: list[Example],
    features: list[Features],
    profile: Profile,
    encoder: StaticEncoder,
    base: Profile | None,
) -> dict[str, float]:
    model = SalienceModel(replace(profile, choice=dict.fromkeys(TERMS, 0.0)))
    random, seen = np.random.default_rng(0), Counter[int]()
    tasks: list[Task] = []
    for example, described in zip(examples, features, strict=True):
        seen[example.corpus] += 1
        if len(example.chosen) > 3:
            tasks += _minutes_tasks(example, described, model)
        elif example.chosen:
            tasks += _reader_tasks(example, described, model, random)
            tasks += _graded_tasks(example, described, model)
        elif seen[example.corpus] <= _DOCUMENTS_OF_A_CORPUS and not example.weak:
            tasks += _rouge_tasks(example, described, model, random)
    read = [example for example in examples if 0 < len(example.chosen) <= 3]
    tasks += _digest_tasks(read, model, encoder, random)
    bounds: list[tuple[float | None, float | None]]
    if read:
        start, pull = np.zeros(len(TERMS)), _SHRINKAGE
        bounds = [(None, _MOST.get(name)) for name in TERMS]
    else:
        choice = dict.fromkeys(TERMS, 0.0) | (base or Profile.load(None)).choice
        start, pull = (
            np.array([choice[name] for name in TERMS]),
            _SHRINKAGE * 3 * _EQUAL_TRUST / len(examples),
        )
        free = set(MERITS) - set(_READERS_OWN)
        bounds = [(None, None) if name in free else (choice[name], choice[name]) for name in TERMS]
    weights = _optimum(tasks, start, pull, bounds) if tasks else start
    return dict(zip(TERMS, weights.round(4).tolist(), strict=True))


def _optimum(tasks: list[Task], start: np.ndarray, pull: float, bounds: list) -> np.ndarray:
    sizes = np.array([len(task.wanted) for task in tasks])
    edges, owner = sizes.cumsum() - sizes, np.arange(len(tasks)).repeat(sizes)
    terms = np.concatenate(
        [task.terms - task.terms.mean(axis=0) for task in tasks], dtype=np.float32
    )
    wanted = np.concatenate([task.wanted for task in tasks]).astype(float)
    by_rouge = np.array([task.group.startswith("rouge") for task in tasks])
    groups: dict[str, float] = defaultdict(float)
    for task in tasks:
        groups[task.group] += task.share
    corpora = sum(group.startswith("rouge") for group in groups)
    shares = np.array([task.share / groups[task.group] for task in tasks])
    weights = [_WEIGHTS[task.group.split()[0]] for task in tasks]
    shares *= weights / np.where(by_rouge, max(1, corpora), 1)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        worth = (terms @ weights.astype(np.float32)).astype(float)
        chances = np.exp(worth - np.maximum.reduceat(worth, edges)[owner])
        chances /= np.add.reduceat(chances, edges)[owner]
        expected = np.add.reduceat(chances * wanted, edges) + 1e-12
        gain = np.where(by_rouge, expected, np.log(np.abs(expected)))
        slope = (
            (shares * np.where(by_rouge, 1, 1 / expected))[owner]
            * chances
            * (wanted - expected[owner])
        )
        away = weights - start
        return pull * away @ away - shares @ gain, 2 * pull * away - slope.astype(
            np.float32
        ) @ terms

    return minimize(
        loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 200}
    ).x


def _options(
    described: Features, model: SalienceModel, budget: Budget, most: int, also: tuple[int, ...] = ()
) -> Options:
    salience, room = model.score(described), room_in(budget, described.document.texts, most)
    allowed = ~salience.furniture if not salience.furniture.all() else salience.furniture
    topics = find_topics(described, [room])
    [rows] = contenders(described, salience, topics, allowed, [room])
    return next(
        options_of(described, salience, topics, {0: np.union1d(rows, also).astype(int)}, budget)
    )


def _summaries(
    options: Options, budget: Budget, most: int, random: np.random.Generator
) -> np.ndarray:
    """Rows of 0 and 1: every set of up to three, or else random fillings."""
    size = len(options.rows)
    if not budget and most <= 3:
        return np.eye(size)[list(map(list, combinations(range(size), min(most, size))))].sum(axis=1)
    liking = (
        options.terms.own[TERMS.index("score")] + options.terms.own[TERMS.index("early*report")]
    )
    noise = random.gumbel(size=(_SUMMARIES, size)) * random.uniform(0.2, 1, (_SUMMARIES, 1))
    taken, spent, every = (
        np.zeros(noise.shape),
        np.zeros((_SUMMARIES, len(budget.limits))),
        np.arange(_SUMMARIES),
    )
    for step, places in enumerate((-liking - noise).argsort(axis=1).T):
        fits = (spent + options.costs[places] <= budget.limits).all(axis=1) & (
            taken.sum(axis=1) < most
        )
        if budget and step:  # some stop early, so that the worth of filling up shows
            fits &= (every % 3 > 0) | (spent < 0.6 * budget.limits).all(axis=1)
        taken[every, places] = fits
        spent += options.costs[places] * fits[:, None]
    if run := longest_run(options.terms.opening, options.costs, budget.limits, most):
        taken[0] = np.isin(range(size), run) if budget or len(run) == most else taken[0]
    return np.unique(taken, axis=0)


def _reader_tasks(
    example: Example, described: Features, model: SalienceModel, random: np.random.Generator
) -> Iterator[Task]:
    """Its three sentences; and its main one, alone or under a tight budget."""
    main, words = example.chosen[:1], example.document.words
    tight = Budget(Settings(max_words=max(8, int(words[main[0]] * random.uniform(0.4, 1.2)))))
    for rows, budget in ((example.chosen, UNLIMITED), (main, UNLIMITED), (main, tight)):
        options = _options(described, model, budget, len(rows), rows)
        taken = _summaries(options, UNLIMITED, len(rows), random)
        right = taken @ np.isin(options.rows, rows) == len(rows)
        yield Task(options.terms.of_summaries(taken), right, f"reader {len(rows)} {bool(budget)}")


def _graded_tasks(example: Example, described: Features, model: SalienceModel) -> Iterator[Task]:
    """Of two summaries the better is right, the more so the more grades lie between them."""
    if example.graded:
        sets, grades = zip(*example.graded, strict=True)
        options = _options(described, model, UNLIMITED, 3, sum(sets, ()))
        terms = options.terms.of_summaries(
            np.array([np.isin(options.rows, s) for s in sets], float)
        )
        for better, worse in permutations(range(len(sets)), 2):
            if (gap := grades[better] - grades[worse]) > 0:
                share = gap * (_DEPARTURE if terms[better, TERMS.index("opening*report")] else 1)
                yield Task(terms[[better, worse]], np.array([True, False]), "graded", share)


def _minutes_tasks(example: Example, described: Features, model: SalienceModel) -> Iterator[Task]:
    """A reader chose many sentences of a meeting. Each should beat all that were passed over."""
    options = _options(described, model, UNLIMITED, len(example.chosen), example.chosen[:1])
    terms, chosen = options.terms.own.T, np.isin(options.rows, example.chosen)
    for place in chosen.nonzero()[0] if not chosen.all() else ():
        rivals = np.append(place, (~chosen).nonzero()[0])
        subject = options.rows[place] == example.chosen[0]
        yield Task(terms[rivals], rivals == place, "minutes", 1 + subject)


def _rouge_tasks(
    example: Example, described: Features, model: SalienceModel, random: np.random.Generator
) -> Iterator[Task]:
    """At about the reference's length, in sentences and in words."""
    size, length = described.bag.size, count_words(example.reference)
    count = int(np.clip(round(length / described.lengths.mean() + 0.5), 2, 10))
    words = max(40, int(length * random.uniform(1, 2))) if random.random() < 0.85 else 22
    reference = tokenize(example.reference)
    wanted = grams(reference)
    is_word = np.array([isinstance(gram, str) for gram in wanted])
    for budget, most in ((UNLIMITED, count), (Budget(Settings(max_words=words)), size)):
        options = _options(described, model, budget, most)
        taken = _summaries(options, budget, most, random)
        tokens = [tokenize(text) for text in options.texts]
        has = np.array([[own[gram] for gram in wanted] for own in map(grams, tokens)])
        shared = np.minimum(taken @ has, list(wanted.values())) @ np.where(is_word, 1, 0.5)
        points = 200 * shared / (taken @ list(map(len, tokens)) + len(reference))
        if len(taken) > 1:
            terms = _SHARPNESS * options.terms.of_summaries(taken)
            yield Task(terms, points - points.mean(), f"rouge {example.corpus}")


def _digest_tasks(
    examples: list[Example],
    model: SalienceModel,
    encoder: StaticEncoder,
    random: np.random.Generator,
) -> Iterator[Task]:
    """Several stories in one text, as in a newsletter. A summary should have the point of each."""
    by_corpus = defaultdict(list)
    for example in examples:
        by_corpus[example.corpus].append(example)
    for read in by_corpus.values():
        for start in range(0, len(read) - 2, 3):
            stories = [example.text for example in read[start : start + 3]]
            document = read_document("\n".join(stories))
            described = Features([document], encoder, model.profile)
            options = _options(described, model, UNLIMITED, 3)
            taken = _summaries(options, UNLIMITED, 3, random)
            edges = np.cumsum([len(text) + 1 for text in stories])
            story = edges.searchsorted([document.origin(row)[0] for row in options.rows], "right")
            right = (taken @ np.eye(3)[story]).all(axis=1)
            mains = [e.document.texts[e.chosen[0]] for e in read[start : start + 3]]
            best = taken @ [document.texts[row] in mains for row in options.rows] == 3
            terms = options.terms.of_summaries(taken)
            for wanted, group in ((right, "digest"), (best, "points")):
                yield from [Task(terms, wanted, group)] * int(wanted.any())
