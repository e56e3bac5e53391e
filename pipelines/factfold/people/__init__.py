"""What people may ask for: to see, correct, review and erase what is known."""
