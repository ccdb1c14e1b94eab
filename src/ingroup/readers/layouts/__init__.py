"""Posts as platforms export them: `table` says where things are, and `posts` and `columns` read by it."""
