"""Checks of what any real task satisfies. They catch the misreadings that no special case foresaw."""
