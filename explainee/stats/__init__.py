"""Statistics for any study. Columns and labels come from a `Specification`."""
