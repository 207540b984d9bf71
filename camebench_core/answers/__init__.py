"""What an answer says: its items, how they match the gold's, and whether it abstains."""
