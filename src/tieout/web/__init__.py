"""The web: search providers, guarded fetching, the record of papers, and tiers of sources."""
