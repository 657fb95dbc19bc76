"""Getting things back: hits, the prompt block, suggestions and entity cards."""
