"""Make draws a batch at a time, so that memory stays bounded."""

from collections.abc import Callable

import numpy as np

from aiprior.numerics.rows import Array
from aiprior.support.progress import track

BATCH_NUMBERS = 2**18  # weights in a batch: small enough to stay in the processor's cache
FEWEST, MOST = 16, 500  # draws in a batch


def in_batches(
    draw: Callable[[range, np.random.Generator], Array],
    draws: int,
    cost: int,
    rng: np.random.Generator,
    n_jobs: int | None = 1,
    is_quick: bool = False,
) -> Array:
    """Stack ``draw(numbers, rng)`` over batches, where one draw holds ``cost`` numbers.

    Each batch has its own generator, so the number of workers changes nothing. Unless the draws
    are quick, there are several batches, for the workers to share and the progress bar to count.
    """
    # Once glibc has freed a block this large, it keeps the memory of one batch for the next.
    np.empty(30 * 2**20, np.uint8)
    size = min(max(BATCH_NUMBERS // cost, FEWEST), max(2**23 // cost, 1))
    size = size if is_quick else min(size, MOST)
    batches = [range(start, min(start + size, draws)) for start in range(0, draws, size)]
    generators = np.random.default_rng(rng.integers(2**63)).spawn(len(batches))
    if n_jobs == 1:  # a Dask backend would ignore this 1, and ship even the smallest job
        parts = map(draw, batches, generators)
    else:
        from joblib import Parallel, delayed  # slow to import

        jobs = map(delayed(draw), batches, generators)
        parts = Parallel(n_jobs=n_jobs, return_as="generator")(jobs)
    return np.concatenate(list(track(parts, len(batches), "draws")))
