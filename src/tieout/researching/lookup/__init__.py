"""Looking up one figure: by what it is a figure of, as stated or as worked out from those that are."""
