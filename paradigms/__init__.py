"""The kinds of task, one folder each. `studies.paradigm.Paradigm` is what they have in common."""
