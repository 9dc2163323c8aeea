"""What the rules leave open for a model, and what its answer may do to a finding."""
