"""Evaluation: cases, trying each on the real service, and the scores."""
