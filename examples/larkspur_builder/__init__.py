"""The wording, figures and file writers behind build_larkspur.py."""
