"""Gives memory to agents and people: HTTP, the console, MCP, LangGraph and the watcher."""
