"""Passages and their ranking."""
