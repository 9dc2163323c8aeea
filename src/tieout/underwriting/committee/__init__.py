"""The committee: it merges the experts' findings, tests the disputed ones, and rules."""
