"""A `cached_property` that no thread waits for.

In Python 3.11 the standard one holds a lock that all instances of a class share, so one large map
would keep the server from making any other game.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from functools import cached_property as cached_property
else:

    class cached_property:
        """Two threads may both work the value out, but both get the one that was stored first."""

        def __init__(self, method: Any) -> None:
            self._method, self.__doc__ = method, method.__doc__

        def __get__(self, instance: Any, owner: type | None = None) -> Any:
            if instance is None:
                return self
            return vars(instance).setdefault(self._method.__name__, self._method(instance))
