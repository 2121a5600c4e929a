"""What a mother's other deliveries say of each. Those that a filter removes are still hers."""

import numpy as np
import pandas as pd

from multibirth.arrays import Floats
from multibirth.counts.table import EVENT, RECORDS, WHEN, WOMAN
from multibirth.numbering import numbered


def histories(deliveries: pd.DataFrame) -> dict[str, Floats]:
    """By the name that `history` takes. Only the first needs the deliveries to be ordered."""
    mother, records = numbered(deliveries[WOMAN]), deliveries[RECORDS].to_numpy(float)
    found = {"all_deliveries": np.bincount(mother, records)[mother].astype(float)}
    if WHEN not in deliveries:
        return found
    when, event = deliveries[WHEN].to_numpy(), deliveries[EVENT].to_numpy()
    order = np.lexsort((when, mother))
    is_new_mother = np.diff(mother[order], prepend=-1) != 0
    is_new_time = is_new_mother | (np.diff(when[order], prepend=np.nan) != 0)
    her_first, this_time = (
        np.maximum.accumulate(np.where(starts, np.arange(len(order)), 0)) for starts in (is_new_mother, is_new_time)
    )
    is_ordered = np.bincount(mother, np.isnan(when))[mother] == 0

    def earlier(amounts: Floats) -> Floats:
        """Strictly so: of two deliveries at one time, neither is before the other."""
        before, total = np.cumsum(amounts[order]) - amounts[order], np.empty(len(order))
        total[order] = before[this_time] - before[her_first]
        return np.where(is_ordered, total, np.nan)

    multiples, unknown = earlier(records * (event == 1)), earlier(records * np.isnan(event))
    found["earlier_deliveries"] = earlier(records)
    found["earlier_multiple"] = np.select([multiples > 0, unknown == 0], [1.0, 0.0], np.nan)
    return found
