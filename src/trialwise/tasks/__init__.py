"""The built-in tasks, a folder each. Each is written exactly as a plugin would be."""
