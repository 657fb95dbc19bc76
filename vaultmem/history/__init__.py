"""What was done to the memories, and taking it back."""
