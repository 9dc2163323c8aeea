"""Research: a question, files and the web, to a cited report."""
