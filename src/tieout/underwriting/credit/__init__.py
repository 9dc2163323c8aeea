"""The credit model: monthly cash flow and debt service, their stresses, and what they leave for the owners."""
