"""Rendering a `Report`. Nothing here decides what it says."""
