"""The small trained reader, which judges what is worth keeping and what has changed."""
