"""Whether evidence supports a claim: its arithmetic, and the source of each of its numbers."""
