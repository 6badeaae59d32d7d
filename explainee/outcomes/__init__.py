"""Any table of answers, analysed under its own column names."""
