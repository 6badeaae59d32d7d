"""Tasks on a researcher's own cases, which are texts or records with predictions and explanations."""
