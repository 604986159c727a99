"""Evaluation: pair documents, run metrics, and report."""
