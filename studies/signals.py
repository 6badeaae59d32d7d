"""Events that other parts act on. Each is sent inside the transaction that makes it true."""

from django.dispatch import Signal

seat_reopened = Signal()
"""With `study`: a seat is free again, so a platform may need another place."""

participant_finished = Signal()
"""With `participant`: every answer is stored and the quality rules have been applied."""

erasing_participant = Signal()
"""With `participant`, still holding their platform id. A receiver may raise `InputError` to refuse."""
