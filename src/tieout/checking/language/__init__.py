"""How the checker reads a sentence, whether of a claim or of a source."""
