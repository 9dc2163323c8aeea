"""Driving runs across machines. Temporal does the queueing and the failover, and sees only ids and positions."""
