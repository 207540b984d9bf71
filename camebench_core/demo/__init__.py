"""Synthetic trajectories with the real ones' difficulties, and two baseline systems that run on them."""
