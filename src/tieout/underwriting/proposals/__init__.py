"""What a language model is shown of a room, and the gate for what it writes."""
