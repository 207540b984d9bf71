"""The LLM judge: its prompts, its endpoint, the job that collects its verdicts, and their store."""
