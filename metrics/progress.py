"""How long work says how far it has come."""

from collections.abc import Callable

# Called with what is being done, how much of it is done, and how much there is: 0 if that cannot
# be counted. Work calls it outside its transactions, so it may write to the database itself.
Progress = Callable[[str, int, int], None]
