"""The MCP server: Tieout as tools for any assistant, on stdio and confined to some folders."""
