"""Events that other parts act on. Each is sent inside the transaction that makes it true."""

from django.dispatch import Signal

erasing_participant = Signal()
"""With `participant`, still holding their platform id. A receiver may raise `InputError` to refuse."""

study_cloned = Signal()
"""With `original` and `copy`."""
