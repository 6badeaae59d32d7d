"""The pages on which a researcher builds a study: its items, conditions, stages, questions and phrases."""
