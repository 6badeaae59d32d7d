"""Each kind of classifier, reduced to the evidence behind its predictions."""
