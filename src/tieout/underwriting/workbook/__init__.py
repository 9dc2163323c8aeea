"""The memo as a workbook: what was found, and the credit model in live formulas."""
