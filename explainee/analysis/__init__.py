"""One analysis for every table of answers. It goes one way: read, prepare, estimate, report.

`reading` turns a table into `Answers`, whose `Measure`s are declared in `catalogue`. `comparisons` estimates
and tests them, `model` adds the covariates and the GAMM, and `result.Analysis` holds it all.
"""
