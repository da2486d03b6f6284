"""Statistics on behaviour and on fits."""
