"""Asking a language model: its endpoint, the client, the job that collects its replies, and their store."""
