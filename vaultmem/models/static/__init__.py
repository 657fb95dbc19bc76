"""The static embedding model: one vector for each token, whatever stands around it."""
