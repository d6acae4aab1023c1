"""The title, pause and end screens. Start reading at `flow.py`, which leads from one to another."""
