"""Groups likely synonyms: vectors, a similarity graph, its eigenvectors, and DBSCAN."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from scipy.sparse import coo_matrix, csr_matrix, diags, hstack
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import eigsh
from sklearn.cluster import DBSCAN
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.preprocessing import normalize

from rasa_medqa.progress import track
from rasa_medqa.terms.contrasts import contrast
from rasa_medqa.terms.files import UNTYPED
from rasa_medqa.terms.lexicon import Lexicon
from rasa_medqa.terms.tokenizer import Tokenizer
from rasa_medqa.text.language import Language
from rasa_medqa.text.normalise import normalise
from rasa_medqa.text.products import ingredient_names
from rasa_medqa.text.zh import CHINESE

from .vectors import node2vec, word2vec

# Chosen on the training mentions of CMDD.
THRESHOLD = 0.35
_WIDTH = 64
# A term keeps its edges to this many others.
_NEIGHBOURS = 15
# These two bound the memory.
_ROWS_AT_ONCE = 512
_EDGES_AT_ONCE = 10_000
# In node2vec's graph, how much occurring together counts beside shared characters.
_COOCCURRENCE_WEIGHT = 0.4
_WEAKEST_RELATION = 0.1
# In a term's vector, how much word2vec counts beside node2vec.
_CONTEXT_WEIGHT = 0.6
_MOST_EIGENVECTORS = 120
# For a smaller graph, finding all eigenvectors is quicker than finding some.
_SMALLEST_SPARSE_GRAPH = 5 * _MOST_EIGENVECTORS
# The power of the eigenvalues, as in a diffusion map.
_DIFFUSION_STEPS = 4
_DBSCAN_RADIUS = 0.28
_LARGEST_GROUP = 200
# Splitting a cluster that holds more of its graph than this would give the same cluster again.
_LARGEST_SPLIT_SHARE = 0.9


@dataclass(frozen=True)
class Group:
    """Terms by their positions, and the mean similarity of their edges."""

    members: list[int]
    score: float


def _nearest(rows: int, scores: Callable[[slice], np.ndarray], least: float) -> csr_matrix:
    """Return a symmetric graph of each row's best few, a chunk at a time to bound the memory."""
    count = min(_NEIGHBOURS, rows - 1)
    weight_chunks = []
    target_chunks = []
    for start in range(0, rows, _ROWS_AT_ONCE):
        chunk = scores(slice(start, start + _ROWS_AT_ONCE))
        own = np.arange(len(chunk))
        chunk[own, start + own] = -1  # No row is its own neighbour.
        best = np.argpartition(-chunk, count)[:, :count]
        weight_chunks.append(np.take_along_axis(chunk, best, axis=1).ravel())
        target_chunks.append(best.ravel())
    weights = np.concatenate(weight_chunks, dtype=float)
    sources = np.repeat(np.arange(rows), count)
    targets = np.concatenate(target_chunks)
    kept = weights >= least
    graph = coo_matrix((weights[kept], (sources[kept], targets[kept])), (rows, rows)).tocsr()
    return graph.maximum(graph.T)


def term_vectors(texts: Iterable[str], tokenizer: Tokenizer) -> tuple[list[str], np.ndarray]:
    """Return the lexicon's terms that occur, and their vectors. A term's aliases count as itself.

    Two terms are related in node2vec's graph by shared characters, and by occurring together.
    """
    sentences = []
    for text in track(texts, "Reading"):
        sentences.append([token.term or token.text for token in tokenizer(text).tokens])
    used = set(chain.from_iterable(sentences))
    terms = [term for term in tokenizer.lexicon.terms if term.name in used]
    names = [term.name for term in terms]
    if len(names) < 2:
        return [], np.zeros((0, 1))
    contexts = word2vec(sentences, _WIDTH)[names]
    counter = CountVectorizer(analyzer=set, vocabulary=names, dtype=np.float32)
    together = counter.transform(sentences).T
    spellings = [" ".join(map(normalise, (term.name, *term.aliases))) for term in terms]
    spelt = TfidfVectorizer(
        analyzer="char", ngram_range=tokenizer.language.spelling_grams, dtype=np.float32
    ).fit_transform(spellings)
    relations = hstack([spelt, _COOCCURRENCE_WEIGHT * normalize(together)]).tocsr()
    transposed = relations.T.tocsr()
    graph = _nearest(
        len(names), lambda part: (relations[part] @ transposed).toarray(), _WEAKEST_RELATION
    )
    walked = node2vec(graph.power(2), _WIDTH)
    return names, normalize(np.hstack([_CONTEXT_WEIGHT * _centred(contexts), _centred(walked)]))


def _centred(vectors: np.ndarray) -> np.ndarray:
    return np.asarray(normalize(vectors - vectors.mean(axis=0)))


def _clusters(graph: csr_matrix) -> np.ndarray:
    """Label the nodes of one connected graph by DBSCAN on its Laplacian's first eigenvectors."""
    scale = diags(np.asarray(graph.sum(1)).ravel() ** -0.5)
    affinity = scale @ graph @ scale
    size = graph.shape[0]
    # The Laplacian is one minus this matrix, so its smallest eigenvalues are the largest here.
    if size < _SMALLEST_SPARSE_GRAPH:
        values, vectors = np.linalg.eigh(affinity.toarray())
    else:
        values, vectors = eigsh(
            affinity, _MOST_EIGENVECTORS, which="LA", tol=1e-3, v0=np.ones(size)
        )
    # Later eigenvectors fade out, which is steadier than cutting them off at some number.
    faded = vectors * np.maximum(values, 0) ** _DIFFUSION_STEPS
    places = normalize(faded[:, -_MOST_EIGENVECTORS:])
    # Only neighbours in the graph are compared, which keeps the distances sparse.
    edges = graph.tocoo()
    gaps = np.empty(edges.nnz)
    for start in range(0, edges.nnz, _EDGES_AT_ONCE):
        part = slice(start, start + _EDGES_AT_ONCE)
        gaps[part] = np.linalg.norm(places[edges.row[part]] - places[edges.col[part]], axis=1)
    # In a sparse matrix, a distance of exactly zero would read as no edge.
    distances = csr_matrix((gaps + 1e-9, (edges.row, edges.col)), graph.shape)
    warnings.filterwarnings("ignore", "Precomputed sparse input was not sorted")
    return np.asarray(
        DBSCAN(_DBSCAN_RADIUS, min_samples=2, metric="precomputed").fit_predict(distances)
    )


def _by_label(labels: np.ndarray) -> list[np.ndarray]:
    """Return the positions that share each label, without loners and DBSCAN's noise (-1)."""
    order = np.argsort(labels, kind="stable")
    runs = np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)
    return [run for run in runs if len(run) > 1 and labels[run[0]] >= 0]


def _split(graph: csr_matrix, nodes: np.ndarray) -> Iterator[np.ndarray]:
    """A large graph has more groups than eigenvectors, so a large group is split again."""
    _, component_labels = connected_components(graph[nodes][:, nodes])
    for part in _by_label(component_labels):
        component = nodes[part]
        for cluster in _by_label(_clusters(graph[component][:, component])):
            if _LARGEST_GROUP < len(cluster) < _LARGEST_SPLIT_SHARE * len(component):
                yield from _split(graph, component[cluster])
            else:
                yield component[cluster]


def _without_opposites(
    members: Sequence[int], apart: Callable[[int, int], bool]
) -> Iterator[list[int]]:
    """Opposites may have been joined through a third term, such as 血压."""
    groups: list[list[int]] = []
    for member in members:
        for group in groups:
            if len(group) < _LARGEST_GROUP and not any(apart(member, other) for other in group):
                group.append(member)
                break
        else:
            groups.append([member])
    return (group for group in groups if len(group) > 1)


def _is_drug(name: str, kind: str, language: Language) -> bool:
    has_form = language.labels.dosage_form.search(name)
    return kind == "drug" or (kind == UNTYPED and bool(has_form))


def _is_same_drug(first: str, second: str, language: Language) -> bool:
    """Different drugs are used in like sentences, so only the names can tell: 布洛芬, 布洛芬片."""
    shorter, longer = sorted((first, second), key=len)
    has_other_route = language.labels.other_route.search(longer.replace(shorter, ""))
    return shorter in ingredient_names(longer, language) and not has_other_route


def synonym_groups(
    names: Sequence[str],
    vectors: np.ndarray,
    lexicon: Lexicon,
    rejected: Collection[frozenset[str]] = (),
    threshold: float = THRESHOLD,
    language: Language = CHINESE,
) -> list[Group]:
    """Return the groups, likeliest first. `rejected` holds pairs that a person has kept apart."""
    if len(names) < 2:
        return []
    folded = list(map(normalise, names))
    kinds = [
        term.type.replace("symptom", "disease") for name in names if (term := lexicon.get(name))
    ]
    drugs = [_is_drug(name, kind, language) for name, kind in zip(folded, kinds, strict=True)]
    broader = [lexicon.broader_names(name) for name in names]

    def apart(a: int, b: int) -> bool:
        """Tell whether two terms must never share a group."""
        if (drugs[a] or drugs[b]) and not _is_same_drug(folded[a], folded[b], language):
            return True
        if names[a] in broader[b] or names[b] in broader[a]:
            return True
        other_kind = kinds[a] != kinds[b] and UNTYPED not in (kinds[a], kinds[b])
        return (
            other_kind
            or frozenset((names[a], names[b])) in rejected
            or contrast(folded[a], folded[b])
        )

    edges = _nearest(len(names), lambda part: vectors[part] @ vectors.T, threshold).tocoo()
    is_forbidden = np.array(list(map(apart, edges.row, edges.col)), bool)
    edges.data[is_forbidden] = 0
    graph = edges.tocsr()
    graph.eliminate_zeros()
    groups = []
    for cluster in _split(graph.power(2), np.arange(len(names))):
        for members in _without_opposites(cluster.tolist(), apart):
            inside = graph[members][:, members]
            if inside.nnz:
                groups.append(Group(members, float(np.mean(inside.data))))
    return sorted(groups, key=lambda group: -group.score)
