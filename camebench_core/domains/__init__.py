"""What is particular to travel planning and to debate."""
