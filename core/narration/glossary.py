"""What the metrics and the baselines are called on screen."""

from ..analysis.results import MODEL, Results, Signal

METRICS = {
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
    "hit@10": ("Hit@10", "How often the true next item is among that many recommended."),
    "ndcg@10": ("NDCG@10", "From 0 to 1: the higher the true next item stands, the more."),
    "mrr": ("MRR", "The mean of 1 divided by the true item's rank."),
    "sampled_hit@10": ("Sampled Hit@10", "Against 100 random items only, which flatters."),
    "sampled_ndcg@10": ("Sampled NDCG@10", "Against 100 random items only, which flatters."),
    "macro_f1": ("Macro-F1", "From 0 to 1: how well each class is recognised, all counting alike."),
    "micro_f1": ("Micro-F1", "With one label each, the share of right answers."),
    "nmi": ("NMI", "From 0 to 1: how well groups found without labels match the classes."),
    "ari": ("ARI", "Like NMI, with 0 for a random grouping."),
    "auc": (
        "AUC",
        "How often a real neighbour is placed nearer than a random node. Chance is 0.5.",
    ),
}
METHOD_NAMES = {
    "model": "This model",
    "alone": "The model alone",
    "popularity": "Recommending what is popular",
    "transitions": "Counting what follows what",
    "same_again": "The same again",
    "largest_class": "Always guessing the largest class",
    "logistic_regression": "The features alone",
    "vote": "A vote of the neighbours",
    "features": "The features alone",
}
SIGNALS: dict[Signal, tuple[str, str]] = {
    "model": ("The model", "the neural network's own score"),
    "follows": ("What follows what", "how often an item has followed the last one or two"),
    "near": ("What goes together", "how often an item has stood near the latest ones"),
    "alike": ("Shared features", "the rare features that an item shares with the latest ones"),
    "again": ("Having had it before", "how often and how lately this user has had an item"),
    "popularity": ("Popularity", "how often everyone has had an item"),
    "lately": ("Recent popularity", "how often everyone has had an item of late"),
    "features": ("The features alone", "linear models of a node's own features"),
    "vote": ("The neighbours' known classes", "a vote of the linked nodes that were trained on"),
    "guesses": (
        "The neighbours' likely classes",
        "a vote of all linked nodes, with the model's guess where a class is not known",
    ),
}
UNTRAINED = "This run was stopped before its first epoch, so its model has learned nothing."


def method_names(results: Results) -> dict[str, str]:
    return METHOD_NAMES | ({MODEL: "The blend"} if results.blend else {})


def about_metric(key: str) -> tuple[str, str]:
    """Its name and its meaning, at any cut-off."""
    kind, _, cutoff = key.partition("@")
    name, meaning = METRICS[f"{kind}@10" if cutoff else key]
    return name.replace("@10", f"@{cutoff}"), meaning
