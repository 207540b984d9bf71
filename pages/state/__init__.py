"""What a tab shows, which is in its URL, and what all tabs share."""
