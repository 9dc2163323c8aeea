"""Underwriting: from a data room to a committee memo."""
