"""What the registry asks of networks as a kind of data."""

from .later_tables import later_slots as later_slots
from .naming.stored import renaming as renaming
from .prepare import prepare_network
from .profile import summarise_network
from .update import read_update as read_update

prepare = prepare_network
summarise = summarise_network
