"""`factfold serve`: the HTTP API, MCP over HTTP, and the console."""
