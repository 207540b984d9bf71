"""Running a memory system, and having a standard reader answer from what it retrieved."""
