"""What logs call a rating, a kind of event, and a fee."""

from ....tables.vocabulary import words_of
from ....wording import singular


def _set(text: str) -> frozenset[str]:
    return frozenset(map(singular, text.split())) | frozenset(text.split())


# Names of columns.
RATING = _set("rating rated rate star score overall grade bewertung note valoracion voto 评分 評価")
OF_A_RATING = _set("user review book movie film given value my your customer")
LIKING = _set("like liked thumb up vote voted recommend recommended enjoyed loved positive")
DISLIKING = _set("dislike disliked downvote downvoted skip skipped hated")
KIND = _set("type kind event action act behavior behaviour interaction activity")
# Values of a column.
APPROVAL = _set("like liked love loved up upvote upvoted positive good recommended")
REJECTION = _set(
    "dislike disliked hate hated down downvote downvoted negative bad skip skipped not hide "
    "return returned refund refunded"
)
PURCHASE = _set(
    "purchase purchased buy bought order ordered transaction paid payment booking booked "
    "conversion converted kauf achat compra 购买 購入"
)
BROWSING = _set(
    "view viewed pageview pv click clicked impression detail browse visit cart addtocart basket "
    "wishlist fav favorite favourite checkout search 浏览 点击 閲覧"
)
YES = frozenset({"1", "true", "yes", "y", "t"})
NO = frozenset({"0", "-1", "false", "no", "n", "f"})
# Names of items.
SURE_FEE = _set("postage carriage fee charge surcharge amazonfee porto versandkosten")
FEE = SURE_FEE | _set(
    "shipping delivery freight handling packing discount commission manual sample adjust "
    "adjustment tax vat tip deposit versand"
)
OF_A_FEE = _set(
    "and bank dotcom amazon standard express next day cost service payment card bad debt "
    "international free flat rate"
)


def said_by(text: str) -> frozenset[str]:
    return frozenset(words_of(text))


def names_a_rating(column: str) -> bool:
    """`rating` and `review_score` do; `average_rating` describes the item."""
    said = said_by(column.rpartition(".")[2])
    return bool(said & RATING) and said <= RATING | OF_A_RATING


def is_purchase(value: str) -> bool:
    said = said_by(value)
    return bool(said & PURCHASE) and not said & (REJECTION | BROWSING)
