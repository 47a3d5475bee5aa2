"""Types, geometry and image operations that every other folder shares. Nothing here runs a network."""
