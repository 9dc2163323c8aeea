"""The HTTP API: it knows who is calling, parses, calls `service`, and answers."""
