"""The console: static pages, and the routes that give them their data."""
