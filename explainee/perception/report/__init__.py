"""What the report of a word-rating study says and shows."""
