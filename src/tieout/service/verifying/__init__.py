"""Checking a bundle, with no database, model or network."""
