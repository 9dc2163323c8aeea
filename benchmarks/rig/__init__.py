"""What the benchmarks of the runtime, and their short versions among the tests, have in common."""
