"""What people review: mined proposals, declined questions, and how the bot is doing."""
