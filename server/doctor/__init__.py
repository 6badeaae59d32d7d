"""The checks behind `explainee doctor`."""
