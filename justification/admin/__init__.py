from justification.admin import classifiers, data_sets, study_pages  # noqa: F401
