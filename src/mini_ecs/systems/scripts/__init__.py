"""Scripts: coroutines whose state is plain data, since they can be run again."""
