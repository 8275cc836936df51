"""Features and labels from NumPy's .npy and .npz files. Nothing is unpickled."""

from io import BytesIO

import numpy as np
from scipy import sparse

from ...errors import InputError
from ...recipes.recipe import Origin
from ...wording import quoted
from ..files import check_packed, read_bytes

SUFFIXES = (".npy", ".npz")


def read_array(origin: Origin, name: str) -> np.ndarray | sparse.csr_array:
    content = read_bytes(origin, name)
    members = check_packed(content, name) if content.startswith(b"PK") else []
    try:
        if "format.npy" in members:
            matrix = sparse.csr_array(sparse.load_npz(BytesIO(content)))
            matrix.check_format(full_check=True)
            return matrix
        if len(members) > 1:
            raise InputError(name, f"It holds {quoted(members)}.", "Save one array a file.")
        loaded = np.load(BytesIO(content), allow_pickle=False)
        array = loaded[loaded.files[0]] if members else loaded
    except (ValueError, OSError, EOFError, KeyError, MemoryError) as error:
        what = "This is no plain NumPy array: it is damaged, or holds Python objects."
        raise InputError(name, what, "Save numbers or text with numpy.save.") from error
    if not isinstance(array, np.ndarray) or array.ndim not in (1, 2) or not array.size:
        raise InputError(name, "The array needs one row a node.", "Save it with one or two axes.")
    return array
