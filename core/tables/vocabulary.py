"""What people call their columns, in a few languages."""

import re
import unicodedata
from functools import lru_cache

from ..wording import singular


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


USER = _set(
    "user uid customer cust client visitor member account buyer shopper reviewer student learner "
    "patient player listener viewer reader subscriber borrower patron guest household "
    "kunde kunden benutzer nutzer cliente usuario utente utilisateur klant "
    "用户 客户 顾客 会员 买家 顧客 会員 ユーザー ユーザ пользователь клиент"
)
PERSON = _set("person s")
EMAIL = _set("email mail")
SESSION = _set("session visit case playlist sitzung")
ITEM = _set(
    "item lineitem iid product sku asin stock article movie film song track book isbn game video "
    "page url course exercise question activity business poi produkt artikel produit "
    "producto produto prodotto articulo 商品 物品 产品 电影 製品 品番 アイテム товар"
)
# These name items only in an id: a column `content` holds text.
CONTENT = _set("content post story document resource listing episode album media recipe")
TIME = _set(
    "time timestamp ts date datetime when created datum zeit zeitpunkt zeitstempel fecha hora "
    "heure 时间 日期 日時 日付 時刻 時間 дата время"
)
NOT_EVENT_TIME = _set("release released signup birth born registration registered joined expiry")
ORDER = _set("step position sequence seq day")
WITHIN_A_DAY = _set("timeframe offset step seq sequence")
BASKET = _set(
    "basket invoice order receipt transaction cart rechnung bestellung facture pedido "
    "订单 注文 伝票"
)
CLOCK = TIME | BASKET | _set("uhrzeit hour clock event of day")
HISTORY = _set("path history sequence journey clickstream")
NAME = _set(
    "name full display title description titel titre titulo nom nombre nome bezeichnung "
    "名称 标题 题名 题目 篇名 姓名 名 名前 題名 タイトル"
)
CATEGORY = _set(
    "category genre class type department group kategorie categorie categoria "
    "类别 分类 类型 分類 カテゴリ カテゴリー ジャンル"
)
LABEL = _set(
    "label class target area category genre topic field subject community party "
    "标签 类别 分类 学科 分類 分野 カテゴリ カテゴリー ジャンル ラベル"
)
WEIGHT = _set("weight count strength value")
SOURCE = _set("source src from head start")
TARGET = _set("target dst to tail end dest destination")
RELATION = _set("relation link edge metaedge predicate rel relationship type kind interaction")
SAME_TYPE = _set("reference cite citation friend follower followee manager parent supervisor")
SAME_TYPE |= _set("report reply")
KIND = _set("kind type")
PEOPLE = USER | _set(
    "person people employee staff author actor director owner creator assignee agent rep seller "
    "friend follower followee manager supervisor report teacher doctor driver"
)
# What many rows of a table may have in common.
THING = (PEOPLE | ITEM | SESSION) - _set("page stock report activity visit case question")
THING |= _set(
    "paper venue conference journal keyword term tag company organisation organization gene drug "
    "disease team school department brand store publisher"
)
FORENAME = _set("forename firstname first given vorname prenom")
SURNAME = _set("surname lastname last family nachname")
# These describe one person or place, however many others have the same.
PERSONAL = _set(
    "forename firstname surname lastname middlename nickname vorname nachname prenom "
    "address street zip zipcode postal postalcode postcode plz phone telephone fax"
)
ABBREVIATIONS = {
    "conf": "conference",
    "cust": "customer",
    "dept": "department",
    "emp": "employee",
    "lg": "league",
}
ENDING_LIKE_IDS = _set(
    "valid invalid hybrid liquid fluid solid android prepaid unpaid covid lipid thyroid "
    "rapid humid madrid repaid monkey hockey jockey turkey whiskey"
)
ID = _set("id idx key code no nr num number nummer identifier uuid pseudo 编号 编码 号 番号 コード")
MEASURE = _set(
    "rating score price quantity qty amount total count weight age year duration "
    "价格 数量 金额 评分 価格 金額"
)
QUANTITY = _set("quantity qty menge anzahl quantite cantidad quantita aantal 数量")
PRICE = _set("price unitprice priceeach preis einzelpreis prix precio prezzo prijs 价格 価格")
LINE_TOTAL = _set("revenue total subtotal linetotal sale umsatz betrag montant importe 金额 金額")
OUTCOME = _set(
    "rating rated score count quantity qty total sold sale review vote view click play purchase "
    "order popularity popular rank stock inventory revenue like download star"
)
KNOWN = USER | SESSION | ITEM | TIME | BASKET | HISTORY | NAME | CATEGORY | LABEL | WEIGHT
KNOWN |= SOURCE | TARGET | RELATION | ID | MEASURE | ORDER
KNOWN |= _set("author paper venue conference keyword term tag actor director node text")
KNOWN |= _set("email person people company organisation organization gene drug disease")
KNOWN |= _set("作者 著者 关键词 キーワード 期刊 论文 論文 摘要")
# Chinese and Japanese names have no spaces, so they are cut at known words, the longest first.
_UNSPACED = sorted((word for word in KNOWN if word >= "\u3040"), key=len, reverse=True)
_UNSPACED_WORD = re.compile(f"({'|'.join(_UNSPACED)})")


def words_of(name: str) -> list[str]:
    """`movieId`, `Movie IDs` and `MOVIEID` all give `movie` and `id`."""
    return list(_words_of(name))


@lru_cache(maxsize=2**14)
def _words_of(name: str) -> tuple[str, ...]:
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", name))
    plain = re.sub(r"(?<=[a-z]ID)(?!s\b)(?=[A-Za-z])", " ", plain)  # as in `teamIDwinner`
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFC", plain)).lower()
    spaced = _UNSPACED_WORD.sub(r" \1 ", spaced)
    words: list[str] = []
    for word in re.findall(r"[^\W\d_]+|\d+", spaced):
        if word not in KNOWN:
            word = "id" if word == "ids" else singular(word)
        joined = re.fullmatch(r"(.+?)(id|name|code|no|nr|nummer|number|date|time|datum)", word)
        splits = joined and word not in KNOWN and joined[1] in KNOWN
        words += joined.groups() if joined and splits else [word]
    return tuple(words)


def says(name: str, meaning: frozenset[str]) -> bool:
    return not meaning.isdisjoint(words_of(name))


def says_id(name: str) -> bool:
    """`order_number` and `id_user` hold ids; `num_votes` holds a count."""
    words = words_of(name)
    return "id" in words or (bool(words) and words[-1] in ID)


def says_only(name: str, meaning: frozenset[str]) -> bool:
    """`user_id` names a user; `user_age` only mentions one."""
    return says(name, meaning) and set(words_of(name)) <= meaning | ID


def item_noun(column: str) -> str:
    """What a sentence can call the things in a column of items: `movieId` gives "movie"."""
    nouns = _set("product article movie film song track book game video page course exercise")
    return next((word for word in words_of(column) if word in nouns), "item")
