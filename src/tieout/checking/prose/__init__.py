"""Whether the sources bear out a statement that has no figure."""
