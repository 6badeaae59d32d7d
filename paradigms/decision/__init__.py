"""The decision task: a prediction, perhaps its justification, and three questions."""
