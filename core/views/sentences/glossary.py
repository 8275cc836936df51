"""The terms, metrics and methods, each explained once, for the tooltips and for the manual."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ...analysis.results import MODEL, Results, Signal

TERMS = {
    "Attention": "Attention is how a model divides its interest among the things that it could "
    "look at, as shares that add up to 100%. It shows where the model looks, which need not be "
    "why it answers as it does.",
    "Baseline": "A baseline is a simple method, such as recommending what is popular, that shows "
    "whether a model is worth its trouble.",
    "Blend": "A blend adds simple counts and votes to the model's own score, each with a weight "
    "that was chosen on the validation cases.",
    "Block": "A block is one round of attention followed by a small neural network. Blocks are "
    "stacked, and each works on the result of the one before.",
    "CAL": "A content-based self-attention layer (CAL) lets each node choose, by their vectors, "
    "which of its closest neighbours to listen to.",
    "Damped count": "A damped count, or degree-weighted path count (DWPC), is the number of paths "
    "between two things, in which a path counts for less if it passes through things that have "
    "many links.",
    "Degree": "A node's degree is the number of links that it has.",
    "Embedding": "An embedding, or vector, is the list of numbers by which a model describes one "
    "thing. Things that the model treats alike have similar embeddings.",
    "Epoch": "An epoch is one pass of training through all the data.",
    "Feature": "A feature is something that describes a thing, such as a word of its title, its "
    "brand or its price.",
    "GAT": "A graph attention layer (GAT) replaces each node's vector with an average of its "
    "neighbours' vectors, and learns which of them to listen to.",
    "GCN": "A graph convolutional layer (GCN) replaces each node's vector with an average of its "
    "neighbours' vectors, in which all kinds of connection count alike.",
    "HAN": "A heterogeneous attention layer (HAN) lets each node choose among its neighbours by "
    "each structure, and then weighs the structures.",
    "Head": "A head is one pattern of attention. A model can have several side by side.",
    "Instance": "An instance is one real route through the network that fits a structure.",
    "Interval": "A 95% interval is the range in which a score would probably fall if the model "
    "were tested on other cases of the same kind.",
    "Loss": "The loss measures how wrong the model is on its training cases. Training lowers it.",
    "Projection": "A projection flattens embeddings into a picture. t-SNE and UMAP keep close "
    "neighbours together, but the distances between their clusters mean little. PCA keeps the "
    "overall shape, but may pile different things on top of each other.",
    "SCL": "A semantic-based convolutional layer (SCL) replaces each node's vector with an average "
    "of its neighbours' vectors, in which more similar neighbours count for more.",
    "Structure": "A structure is a kind of connection. A meta-path is a chain of types, such as "
    "author, paper, author. A meta-graph also has branches, which must all hold.",
    "Test": "The test cases are kept from the model until training is over, and give its scores.",
    "Validation": "The validation cases are kept out of training, and are used to choose the best "
    "epoch and the blend's weights.",
    "Vote": "In a vote, each node is given the class that most of its neighbours have. The score, "
    "from 0 to 1, says how well that works for the nodes whose class is known.",
}
SAMPLED = (
    "The same score when the true item competes with only 100 random items, as in SASRec's paper. "
    "That is a far easier task."
)
METRICS: dict[str, tuple[str, str]] = {
    "basket_hit@10": (
        "Customers with a hit",
        "The share of customers whose next basket holds one or more of their ten recommendations.",
    ),
    "basket_recall@10": (
        "Recall",
        "The share of a customer's next basket that was recommended, on average.",
    ),
    "basket_precision@10": (
        "Precision",
        "The share of a customer's recommendations that are in the next basket, on average.",
    ),
    "hit@10": (
        "Hit@10",
        "How often the right answer is in the list of guesses. The number after the @ is the "
        "length of that list.",
    ),
    "ndcg@10": (
        "NDCG@10",
        "How near the top of the list of guesses the right answer is. First place scores 1, lower "
        "places score less, and a miss scores 0.",
    ),
    "new_ndcg@10": (
        "NDCG@10 of what is new",
        "The same for the list of items that the user has never had, in the cases where the "
        "right answer was such an item.",
    ),
    "mrr": (
        "MRR",
        "How near the top the right answer is among all candidates. First place scores 1, second "
        "place a half, third place a third, and so on.",
    ),
    "sampled_hit@10": ("Sampled Hit@10", SAMPLED),
    "sampled_ndcg@10": ("Sampled NDCG@10", SAMPLED),
    "ndcg@10_with_seen": (
        "NDCG@10 with seen items",
        "NDCG@10 when the items that a user has had stay among the candidates, as in many papers.",
    ),
    "macro_f1": (
        "Macro-F1",
        "How well the classes are recognised, from 0 to 1. A small class counts as much as a "
        "large one.",
    ),
    "micro_f1": (
        "Micro-F1",
        "How well the classes are recognised, from 0 to 1, with every case counting the same. If "
        "each thing has one label, it is the share of right answers.",
    ),
    "nmi": (
        "NMI",
        "How well groups that are formed without the labels match the real classes, from 0 to 1.",
    ),
    "ari": (
        "ARI",
        "How well groups that are formed without the labels match the real classes. Random groups "
        "score 0, and a perfect match 1.",
    ),
    "auc": (
        "AUC",
        "How often a real neighbour is placed nearer than a random node. Guessing scores 0.5.",
    ),
}
# What a chart's axis calls a metric, before it names it.
IN_EVERYDAY_WORDS = {
    "ndcg@10": "How near the top the right item is",
    "macro_f1": "How well the classes are recognised",
    "auc": "How often it picks the real neighbour",
    "mrr": "How near the top the right link is",
}
SUCCESSES = {
    "hit@10": "How often the right answer is among ten guesses",
    "basket_hit@10": "How many customers buy one of their ten recommendations",
    "micro_f1": "How often the answer is right",
    "auc": "How often it picks the real neighbour",
}
METHOD_NAMES = {
    "model": "This model",
    "alone": "The model alone",
    "popularity": "Recommending what is popular",
    "transitions": "Counting what follows what",
    "same_again": "Recommending the same again",
    "looked_at": "Recommending what was looked at",
    "popular_lately": "Recommending what is popular lately",
    "similar_users": "Recommending what similar users have had",
    "faded_counts": "Recommending what the user has had most, lately",
    "largest_class": "Always guessing the largest class",
    "logistic_regression": "Using the features alone",
    "vote": "A vote of the neighbours",
    "features": "Using the features alone",
    "degree": "Picking what has the most links",
    "best_structure": "Counting one kind of path",
    "chance": "Guessing at random",
}
# For the simple methods whose names do not say what they do.
METHOD_MEANINGS = {
    "transitions": "offers what has most often come next",
    "logistic_regression": "looks at what describes each case, but not at its neighbours",
    "features": "looks at what describes each case, but not at its neighbours",
    "vote": "takes the commonest known class among the linked cases",
    "best_structure": "ranks by one kind of path, without combining several",
}
SIGNALS: dict[Signal, tuple[str, str]] = {
    "model": ("The neural network", "its own score, before any counts are added"),
    "follows": ("What follows what", "how often an item has followed the last one or two"),
    "near": ("What goes together", "how often an item has stood near the latest ones"),
    "alike": ("Shared features", "the features that an item shares with the latest ones"),
    "again": ("Having had it before", "how often and how lately this user has had an item"),
    "looked": ("Having looked at it", "this user's looks at an item that they have not had since"),
    "popularity": ("Popularity", "how often everyone has had an item"),
    "lately": ("Recent popularity", "how often everyone has had an item of late"),
    "tastes": ("Similar users", "what users with a similar history have had"),
    "due": ("Being due", "the time since this user last had an item, against the usual gap"),
    "together": (
        "Weighing the signals together",
        "a small network that reorders the best 100 items by how their signals combine",
    ),
    "features": ("The features alone", "linear models of a node's own features"),
    "vote": ("The neighbours' known classes", "a vote of the linked nodes that were trained on"),
    "guesses": (
        "The neighbours' likely classes",
        "a vote of all linked nodes, with the model's guess where a class is not known",
    ),
}
UNTRAINED = "This run was stopped before its first epoch, so its model has learned nothing."


@dataclass(frozen=True)
class Words:
    """What a task adds to the glossary. Each field extends the table of the same name."""

    metrics: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    in_everyday_words: Mapping[str, str] = field(default_factory=dict)
    successes: Mapping[str, str] = field(default_factory=dict)
    method_names: Mapping[str, str] = field(default_factory=dict)


def add(words: Words) -> None:
    METRICS.update(words.metrics)
    IN_EVERYDAY_WORDS.update(words.in_everyday_words)
    SUCCESSES.update(words.successes)
    METHOD_NAMES.update(words.method_names)


def method_names(results: Results) -> dict[str, str]:
    return METHOD_NAMES | (
        {MODEL: "The model, blended with simple methods"} if results.blend else {}
    )


def about_metric(key: str) -> tuple[str, str]:
    """Its name and its meaning, at any cut-off."""
    if key in METRICS:
        return METRICS[key]
    kind, _, cutoff = key.partition("@")
    name, meaning = METRICS[f"{kind}@10"]
    return name.replace("@10", f"@{cutoff}"), meaning
