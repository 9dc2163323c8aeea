"""Answering in the sources' own sentences."""
