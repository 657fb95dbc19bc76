"""Removing words for good: finding every copy, and cleaning files and history."""
