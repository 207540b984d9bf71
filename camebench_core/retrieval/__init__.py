"""What a run retrieved: its measures, why it missed a turn, and other rankings to try."""
