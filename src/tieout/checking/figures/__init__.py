"""Whether the sources bear out a figure."""
