"""Turns a file of any supported kind into its records, each as JSON text with its line."""
