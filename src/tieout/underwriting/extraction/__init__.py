"""From documents to a ledger of facts: one ranker over the readers' figures, steered by `data/fields/`."""
