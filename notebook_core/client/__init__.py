"""The one way in for the command line, the MCP server and Python scripts: the REST API, with or without a server."""
