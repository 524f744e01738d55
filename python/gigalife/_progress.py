"""The `progress` argument of every long call."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

Report = Callable[[int], object]
Progress = bool | Report | None


@contextmanager
def reporting(progress: Progress, count: Callable[[], int], total: int | None, unit: str) -> Iterator[Report | None]:
    """Yields the progress function for the native module. For a bar, `count` gives the first and last positions."""
    if callable(progress) or not progress:
        yield progress or None
        return
    from tqdm.auto import tqdm

    start = count()
    with tqdm(total=total, unit=unit, unit_scale=True) as bar:
        yield lambda done: bar.update(max(done - start - bar.n, 0))
        bar.update(max(count() - start - bar.n, 0))
