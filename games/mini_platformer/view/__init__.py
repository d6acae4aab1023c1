"""All that is seen and heard. Nothing here changes the world of the game."""
