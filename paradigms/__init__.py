"""The kinds of task, one folder each. `studies.task.Task` is what they have in common."""
