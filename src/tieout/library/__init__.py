"""Files on disk to stored, parsed and indexed collections."""
