"""The release number, which results record."""

__version__ = "0.1.0"
