"""Says how far long work has come. A job shows these messages on the console now and then."""

import logging
import time
from collections.abc import Iterator, Sequence
from datetime import timedelta

logger = logging.getLogger(__name__)


class Progress:
    def __init__(self, work: str) -> None:
        self.work, self.began = work, time.monotonic()

    def reached(self, share: float) -> None:
        if 0 < share < 1:
            left = timedelta(seconds=round((time.monotonic() - self.began) * (1 - share) / share))
            logger.info(
                "%s: %d%% done, about %s left", self.work, 100 * share, left, extra={"progress": True}
            )


def counted[T](items: Sequence[T], work: str) -> Iterator[T]:
    progress = Progress(work)
    for done, item in enumerate(items):
        progress.reached(done / len(items))
        yield item
