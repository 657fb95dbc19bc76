"""The index and the ranker. They know notes and passages, and nothing of what a memory is."""
