"""The front end for agents: the MCP server, and the hooks that a client runs."""
