"""The platformer sample."""
