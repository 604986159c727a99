"""Harvesting: write prompts, weigh them, search, re-rank and cut."""
