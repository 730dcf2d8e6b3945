"""The colours of the spectrogram and the similarity image."""

from functools import cache

import numpy as np
from numpy.typing import NDArray


@cache
def heat_colours() -> NDArray[np.uint8]:
    """256 rows of red, green and blue, whose lightness rises evenly."""
    from pyqtgraph import colormap  # Slow to load, and not needed for the first paint.

    return colormap.get("magma").getLookupTable(nPts=256, alpha=False)
