"""The gate that every workflow puts a model's sentences through, and the passages that they may cite."""
