"""People's own verdicts: reviews, audits and suspect grades. `workspace/reviews.py` stores them."""
