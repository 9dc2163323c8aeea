"""Whether evidence supports a claim. `checker.Checker` is the way in, and `gate.review` for claims that cite."""
