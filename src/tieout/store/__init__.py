"""The database: its tables, their migrations, and stored content by hash."""
