"""Chats and traces to messages, tool calls and injected memory. One adapter for each format."""
