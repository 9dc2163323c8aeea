"""Checking a draft: its claims, what each cites, and the agents that put them to the checker."""
