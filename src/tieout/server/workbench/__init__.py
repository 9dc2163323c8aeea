"""The workbench: pages over the same use cases and policy as the API."""
