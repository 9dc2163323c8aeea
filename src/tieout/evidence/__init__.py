"""Documents, figures, evidence, claims and reports: frozen values and the pure functions that read them."""
