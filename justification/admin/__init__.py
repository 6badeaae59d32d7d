from justification.admin import classifiers, data_sets  # noqa: F401
