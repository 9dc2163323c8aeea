"""What a language model adds: a plan, a reading and the written answer, each behind a gate."""
