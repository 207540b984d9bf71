"""The LLM judge: its prompts, its endpoint, and the job that collects its verdicts."""
