"""Extraction: split texts, ask an extractor, check its triples and find their evidence."""
