"""A world's side of snapshots and checksums: its entities, and the roots of the walk."""
