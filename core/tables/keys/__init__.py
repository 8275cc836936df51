"""The keys of some tables, and the references between them.

    schema = find_keys([orders, lines, products])
    schema.keys["orders.csv"]  # ("order_id",)
    for reference in schema.leaving("lines.csv"):
        reference.columns, reference.target, reference.key  # ("order",), "orders.csv", ("id",)
    schema.route("lines.csv", "customers.csv")  # the references to follow, one after the other

Tables go by their `Table.name`, and columns by their own. Pass tables whose missing values are
blank (`rules.with_new_columns`), and compare their cells through `ids.as_ids`. `references` are
declared or found, and may be followed; `questions` are for the user to answer. A key that was found
may be blank or repeated in up to 5% of the rows, so a join should take the first match.
"""

from .finding import find_keys as find_keys
from .schema import Certainty as Certainty
from .schema import Reference as Reference
from .schema import Schema as Schema
