"""One vault on several devices: syncing, and joining what they each changed."""
