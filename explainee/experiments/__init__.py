"""The analyses of studies that researchers build from their own items."""
