"""People's own verdicts: reviews, audits and suspect grades. `store.py` saves them."""
