"""Memories and notes out of conversations."""
