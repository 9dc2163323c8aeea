"""The committee memo: its sections, and the agent that drafts, reviews and revises it."""
