"""One evaluator between all search threads and a GPU, which is quick only on large batches.

1. A search thread hands in its leaves, and sleeps.
2. The next free lane joins all that are waiting into one batch, and runs the network on it.
3. Each thread wakes with its own rows, and searches on while the others' are evaluated.

There are two lanes, so that one batch is copied in or out while the other is computed.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from pencilzero.mcts.network import Floats, NetworkEvaluator, Outputs


def new_lanes(prepare: Callable[[], None] | None = None) -> ThreadPoolExecutor:
    """Start the two threads that call the GPU. They are kept, as cuDNN caches plans by thread."""
    return ThreadPoolExecutor(2, "lane", prepare)


class Batcher(NetworkEvaluator):
    def __init__(self, network: NetworkEvaluator, lanes: ThreadPoolExecutor) -> None:
        self.network, self._lanes = network, lanes
        self._waiting: list[tuple[Floats, Future[Outputs]]] = []
        self._lock = threading.Lock()

    def __call__(self, observations: Floats) -> Outputs:
        answer: Future[Outputs] = Future()
        with self._lock:
            self._waiting.append((observations, answer))
            if len(self._waiting) == 1:
                self._lanes.submit(self._serve)
        return answer.result()

    def _serve(self) -> None:
        with self._lock:
            (parts, answers), self._waiting = zip(*self._waiting, strict=True), []
        try:
            outputs = self.network(np.concatenate(parts))
            ends = np.cumsum([len(part) for part in parts])[:-1]
            logits, values = (np.split(output, ends) for output in outputs)
        except Exception as error:  # Each thread that waits must hear of it.
            for answer in answers:
                answer.set_exception(error)
        else:
            for answer, *rows in zip(answers, logits, values, strict=True):
                answer.set_result((rows[0], rows[1]))
