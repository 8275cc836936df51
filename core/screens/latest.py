"""The latest answers to some questions, shared by all of the app's tabs."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

Answer = TypeVar("Answer")


@dataclass
class _Entry:
    lock: threading.RLock = field(default_factory=threading.RLock)
    is_known: bool = False
    answer: Any = None


class Latest:
    def __init__(self, most: int) -> None:
        self._most = most
        self._entries: OrderedDict[Hashable, _Entry] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, question: Hashable, answer: Callable[[], Answer]) -> Answer:
        """Whoever asks while it is being worked out waits for that. A failure is not kept."""
        with self._lock:
            entry = self._entries.setdefault(question, _Entry())
            self._entries.move_to_end(question)
            if len(self._entries) > self._most:
                self._entries.popitem(last=False)
        with entry.lock:
            if not entry.is_known:
                entry.answer = answer()
                entry.is_known = True
            known: Answer = entry.answer
            return known

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()
