"""Reads the files of notes for the index, within its limits."""

MAX_NOTE_BYTES = 20_000_000
MAX_NOTE_LINES = 200_000
