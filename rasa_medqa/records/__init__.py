"""What the bot records about people, in SQLite or PostgreSQL."""
