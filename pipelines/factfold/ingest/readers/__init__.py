"""A file of any supported kind to its records, each as JSON text with its line."""
