"""A later link within one type whose ends are those of a stored link, swapped."""

from dataclasses import dataclass, field

from scipy import sparse

from ...fixes import Fix
from ...tables.notes import Notes
from ...wording import counted

HAS_DIRECTION = Fix.setting("These links have a direction", directed=True)
HAS_NONE = Fix.setting("These links have no direction", directed=False)


@dataclass
class Direction:
    is_followed: bool
    is_stated: bool  # by an option of the later files, and not by the run's settings
    has_mattered: bool = field(default=False, init=False)

    def note_reversed(
        self, stored: sparse.csr_array, later: sparse.csr_array, table: str, notes: Notes
    ) -> None:
        count = _reversed(stored, later).nnz
        if not count:
            return
        self.has_mattered = True
        said = f"{table} has {counted(count, 'earlier link')} with the ends swapped."
        if self.is_followed:
            said += " Direction counts here, so each is a new link."
            fix = HAS_NONE
        else:
            said += " Direction does not count here, so each is that earlier link."
            fix = HAS_DIRECTION
        fixes = [] if self.is_stated else [fix]
        notes.add(said, *fixes)

    def as_stored(self, stored: sparse.csr_array, later: sparse.csr_array) -> sparse.csr_array:
        """A link that is given both ways has the larger weight, as it has for the models."""
        if self.is_followed:
            return later
        swapped = _reversed(stored, later)
        return sparse.csr_array((later - swapped).maximum(swapped.T))


def _reversed(stored: sparse.csr_array, later: sparse.csr_array) -> sparse.csr_array:
    """The later links that are stored only the other way round."""
    return sparse.csr_array(later.multiply(stored.T.sign() > stored.sign()))
