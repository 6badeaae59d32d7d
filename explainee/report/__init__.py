"""The one writer of reports: a page for the screen, and tables and figures for a paper."""
