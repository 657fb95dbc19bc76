"""What the git hooks have to say about a commit, in the vault or in a linked code repository."""
