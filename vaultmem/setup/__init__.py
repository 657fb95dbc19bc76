"""Making a folder a vault, and saying how one stands."""
