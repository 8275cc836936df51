"""What the metrics and the baselines are called on screen."""

METRICS = {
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
    "popularity": "Recommending what is popular",
    "transitions": "Counting what follows what",
    "same_again": "The same again",
    "largest_class": "Always guessing the largest class",
    "logistic_regression": "The features alone",
    "vote": "A vote of the neighbours",
    "features": "The features alone",
}
UNTRAINED = "This run was stopped before its first epoch, so its model has learned nothing."


def about_metric(key: str) -> tuple[str, str]:
    """Its name and its meaning, at any cut-off."""
    kind, _, cutoff = key.partition("@")
    name, meaning = METRICS[f"{kind}@10" if cutoff else key]
    return name.replace("@10", f"@{cutoff}"), meaning
