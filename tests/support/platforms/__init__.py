"""Loopback stand-ins for the paid platforms, written from their published contracts."""
