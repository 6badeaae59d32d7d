"""The power of any study to find a difference between two of its conditions."""
