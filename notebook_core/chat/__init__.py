"""Conversations: the graph, sessions, running turns, memory, import and export."""
