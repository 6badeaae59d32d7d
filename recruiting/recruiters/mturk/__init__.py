"""Amazon Mechanical Turk, as its contract was last published."""
