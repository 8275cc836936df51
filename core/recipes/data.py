"""The `[data]` part of a recipe: which files to read, and what their columns mean."""

import operator
from collections.abc import Sequence
from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

ROW = "#row"
WHOLE_NAME = "#name"  # the column that holds a name of several parts
# The keys that go when the table about items does.
ABOUT_THE_ITEMS = (
    "item_id",
    "name",
    "category",
    "features",
    "items_missing",
    "items_separators",
    "items_derive",
)
Operator = Literal["=", "!=", "<", "<=", ">", ">=", "in", "not in", "starts", "not starts"]
Doubt = Literal["ratings", "kinds", "duplicates", "returns", "fees"]
Value = bool | int | float | str
Name = Annotated[str, Field(min_length=1)]


def _one_or_more_names(files: object) -> object:
    names = files if isinstance(files, list) else [files]
    if not names or not all(name and isinstance(name, str | int) for name in names):
        raise ValueError("give a file's name, a pattern such as orders_*.csv, or a list of them")
    return files


Files = Annotated[str | list[str], BeforeValidator(_one_or_more_names)]


def each_file(files: Files) -> list[str]:
    return files if isinstance(files, list) else [files]


def _a_column_or_several(name: object) -> object:
    parts = name if isinstance(name, list) else [name]
    if not parts or not all(isinstance(part, str | int) for part in parts):
        raise ValueError('give a column, or a list such as ["forename", "surname"]')
    return name


NameColumns = Annotated[str | list[str], BeforeValidator(_a_column_or_several)]


def name_parts(name: NameColumns | None) -> list[str]:
    parts = name if isinstance(name, list) else [name]
    return [part for part in parts if part]


def _dates_as_text(rule: object) -> object:
    if not isinstance(rule, list | tuple) or len(rule) != 3:
        raise ValueError('write a list of rules, each with three parts: [["Price", ">", 0]]')
    return [part.isoformat() if hasattr(part, "isoformat") else part for part in rule]


Rule = Annotated[tuple[str, Operator, Value | list[Value]], BeforeValidator(_dates_as_text)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)


class ReadOptions(Section):
    header: bool | None = Field(None, description="Whether the first row names the columns.")
    delimiter: Name | None = Field(None, description="What stands between two cells of a row.")
    comment: str | None = Field(None, description="Lines that start with this are skipped.")
    encoding: str | None = Field(None, description="The text encoding, such as cp1252.")
    sheet: str | None = Field(None, description="The sheet of a workbook, or part of a graph.")
    day_first: bool | None = Field(None, description="Whether 01/02/2024 is the 1st of February.")
    decimal: Literal[".", ","] | None = Field(None, description="The decimal mark of numbers.")
    # Left out while they are not given, as `later` is.
    file_column: Name | None = Field(
        None, description="A further column, with each file's name.", exclude_if=operator.not_
    )
    folder_column: Name | None = Field(
        None, description="A further column, with its folder's name.", exclude_if=operator.not_
    )


class Derivation(Section):
    source: str = Field(alias="from", description="The column that the new one is made from.")
    split: Name | None = Field(None, description="Cut each cell at this text.")
    after: Name | None = Field(
        None, description="Take what follows this text, from each column that `from` fits."
    )
    part: int = Field(1, description="Which piece to keep: 1 is the first, -1 the last.")
    cuts: list[float] | None = Field(None, description="Turn numbers into ranges at these values.")
    cites: Name | None = Field(
        None,
        description="Turn references into the ids, in this column, of the rows that they cite.",
    )
    partner: Name | None = Field(
        None,
        alias="with",
        description="A column that, together with `from`, makes one id.",
        exclude_if=operator.not_,
    )

    @property
    def sources(self) -> list[str]:
        return [self.source, self.partner] if self.partner else [self.source]

    @model_validator(mode="after")
    def _has_one_method(self) -> Self:
        if sum(map(bool, (self.split, self.cuts, self.cites, self.partner))) != 1:
            raise ValueError("give either `split` or `cuts`, or else `cites` or `with`")
        if self.part == 0:
            raise ValueError("`part` counts from 1")
        return self


class TableOptions(Section):
    read: ReadOptions = Field(ReadOptions(), description="Corrects a guess about the file.")
    missing: list[str] | None = Field(None, description="Texts that mean 'no value'.")
    separators: dict[str, Name] = Field({}, description="Columns whose cells hold several values.")
    where: list[Rule] = Field([], description="Rules that every kept row must meet.")
    expect_dropped: list[str] = Field(
        [], description="Columns by which many rows are meant to be dropped, without a warning."
    )
    derive: dict[str, Derivation] = Field({}, description="New columns made from others.")


class LaterOptions(Section):
    """The answers to what later files can leave open."""

    read: ReadOptions = Field(ReadOptions(), description="Where they differ from the first files.")
    columns: dict[str, str] = Field(
        {}, description="By a column of the first files, its name in these, or '' for none."
    )
    weights: Literal["add", "replace"] | None = Field(
        None, description="What a link's later weight does to its earlier one."
    )
    case: Literal["ignore", "keep"] | None = Field(
        None, description="Whether an id that differs from an earlier one only in case is that one."
    )
    directed: bool | None = Field(
        None, description="Within one type, whether an earlier link with its ends swapped is new."
    )

    def after(self, batches: Sequence["LaterOptions"]) -> Self:
        """These options, with the last answers about weights and case where they give none."""
        answers: dict[str, object] = {}
        in_order: list[LaterOptions] = [*batches, self]
        for batch in in_order:
            answers |= batch.model_dump(include={"weights", "case"}, exclude_none=True)
        return self.model_copy(update=answers)

    def as_assignments(self) -> list[str]:
        """`KEY=VALUE`, as the command line takes them."""
        given = {f"read.{key}": value for key, value in self.read if value is not None}
        given |= {f"columns.{column}": name for column, name in self.columns.items()}
        given |= self.model_dump(exclude={"read", "columns", "files"}, exclude_none=True)
        return [
            f"{key}={str(value).lower() if isinstance(value, bool) else value}"
            for key, value in given.items()
        ]


class Later(LaterOptions):
    files: Files = Field(description="Files that continue the tables, and that came together.")


# Left out while it is empty, since stored studies find their runs by a digest of all the keys.
LaterBatches = Annotated[
    list[Later],
    Field(description="Files that came after the first, in order.", exclude_if=operator.not_),
]


Side = Literal["events", "items"]


class Join(Section):
    file: Files = Field(description="A table whose columns are fetched, such as the orders.")
    on: Name = Field(description="The column that says which of its rows is meant.")
    key: Name | None = Field(None, description="Its own column with those values.")
    to: Side | None = Field(None, description="Whether `on` is the events' column or the items'.")
    columns: list[str] | None = Field(None, description="The columns to fetch, if not all.")
    prefix: Name | None = Field(None, description="Goes before a column whose name is taken.")
    read: ReadOptions = Field(ReadOptions(), description="Corrects a guess about the file.")


class SequenceData(TableOptions):
    events: Files = Field(description="The table with one event, or one history, a row.")
    user: str | None = Field(None, description="The column that says whose history it is.")
    item: str | None = Field(None, description="The column with what was bought, seen or done.")
    time: str | None = Field(None, description="The column that orders events; else file order.")
    ties: Literal["file", "reverse", "shuffle"] = Field(
        "file", description="The order of one user's events that have the same time."
    )
    basket: str | None = Field(
        None, description="A column such as an invoice number. Whole baskets are held out."
    )
    layout: Literal["events", "histories"] | None = Field(
        None, description="Whether a row is one event or a whole history."
    )
    items: str | None = Field(None, description="A table about the items.")
    items_read: ReadOptions = Field(ReadOptions(), description="As `read`, for the items table.")
    items_missing: list[str] | None = Field(None, description="As `missing`, for the items table.")
    items_separators: dict[str, Name] = Field({}, description="As `separators`, for that table.")
    items_derive: dict[str, Derivation] = Field({}, description="As `derive`, for that table.")
    item_id: str | None = Field(None, description="The id column of the items table.")
    name: NameColumns | None = Field(None, description="The columns with an item's name.")
    category: str | None = Field(None, description="The column with the items' categories.")
    features: list[str] = Field(
        [],
        description="Columns such as brand, price or title, which items can have in common.",
    )
    min_count: int = Field(1, ge=1, description="Drop users and items with fewer events.")
    # Left out while it is empty, as `later` is.
    joins: list[Join] = Field(
        [], description="Tables whose columns are fetched by key.", exclude_if=operator.not_
    )
    # So are these.
    quantity: str | None = Field(
        None, description="The column that says how many were bought.", exclude_if=operator.not_
    )
    price: str | None = Field(
        None,
        description="The column with the price of one. Without a quantity, a row's whole amount.",
        exclude_if=operator.not_,
    )
    goal: list[Rule] = Field(
        [],
        description="Rules that an event must meet to be predicted. Others stay in the history.",
        exclude_if=operator.not_,
    )
    drop_duplicates: bool = Field(
        False,
        description="Count once the rows that agree in user, item, time and all else that is read.",
        exclude_if=operator.not_,
    )
    intended: list[Doubt] = Field(
        [],
        description="What is meant to count as any other event does, and is not asked about.",
        exclude_if=operator.not_,
    )
    later: LaterBatches = []

    @model_validator(mode="after")
    def _has_items_to_join_to(self) -> Self:
        if not self.items and any(join.to == "items" for join in self.joins):
            raise ValueError("a join to the items needs a table about them, under `items`")
        return self

    def options_of(self, side: Side) -> TableOptions:
        if side == "events":
            return self
        missing = self.missing if self.items_missing is None else self.items_missing
        return TableOptions(
            missing=missing, separators=self.items_separators, derive=self.items_derive
        )


class GraphTable(TableOptions):
    file: Files = Field(description="A table of nodes, of links, or of both.")
    nodes: dict[str, Name] = Field({}, description="The columns that hold nodes, with their types.")
    subject: str | None = Field(None, description="The column that a row is about.")
    relation: str | None = Field(None, description="The name of this table's links.")
    relations: dict[str, Name] = Field(
        {},
        description="The names of single columns' links. They outrank `relation`.",
        exclude_if=operator.not_,
    )
    weight: str | None = Field(None, description="A column of link weights, summed over repeats.")
    name: NameColumns | None = Field(None, description="The columns with the subject's name.")
    label: str | None = Field(None, description="The column that the model learns to predict.")
    # Left out while it is not given, as `later` is.
    label_type: str | None = Field(
        None,
        description="If the label is a key: the type whose names the classes take.",
        exclude_if=lambda kind: kind is None,
    )
    features: list[str] = Field([], description="Columns that describe the subject.")
    words: dict[str, Name] = Field({}, description="Text columns whose words become nodes.")
    names: dict[str, str] = Field({}, description="Name columns for nodes other than the subject.")
    unsure: dict[str, list[Name]] = Field(
        {},
        description="Columns to ask about, with the types whose ids they may hold.",
        exclude_if=operator.not_,
    )

    @property
    def subject_column(self) -> str:
        return self.subject or next(iter(self.nodes), "")

    @property
    def name_column(self) -> str | None:
        return WHOLE_NAME if isinstance(self.name, list) else self.name


class TypeOptions(Section):
    letter: str | None = Field(
        None, pattern=r"^[A-Z][a-z]*$", description="Stands for this type in structures."
    )
    listed_only: bool = Field(False, description="Keep only the ids of this type's node table.")
    min_links: int = Field(0, ge=0, description="Drop nodes with fewer links.")
    max_share: float = Field(
        1.0, gt=0, le=1, description="Drop nodes linked to more than this share of another type."
    )
    fold_case: bool = Field(False, description="Treat 'Graph' and 'graph' as one node.")
    exclude: list[str] = Field([], description="Ids of nodes to leave out.")
    features: str | None = Field(None, description="A .npy or .npz file whose row i is id 'i'.")
    labels: str | None = Field(None, description="A .npy or .npz file whose row i is id 'i'.")


class GraphData(Section):
    tables: list[GraphTable] = Field(min_length=1, description="The tables of nodes and links.")
    types: dict[str, TypeOptions] = Field({}, description="Options for each type of node.")
    class_names: dict[str, str] = Field({}, description="The name to show for each label value.")
    later: LaterBatches = []
