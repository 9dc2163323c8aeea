"""From what the steps found to the answer and the report."""
