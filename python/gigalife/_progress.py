"""The `progress` argument of every long call."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

Report = Callable[[int], object]
Progress = bool | Report | None


@contextmanager
def reporting(progress: Progress, count: Callable[[], int], total: int | None, unit: str) -> Iterator[Report | None]:
    """Gives the function that the native module is to call. A bar runs from the first `count` to the last."""
    if callable(progress) or not progress:
        yield progress or None
        return
    from tqdm.auto import tqdm

    start = count()
    with tqdm(total=total, unit=unit, unit_scale=True) as bar:
        yield lambda done: bar.update(max(done - start - bar.n, 0))
        bar.update(max(count() - start - bar.n, 0))
