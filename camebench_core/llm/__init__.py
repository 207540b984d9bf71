"""Asking a language model: its endpoint, the client, and the job that collects its replies."""
