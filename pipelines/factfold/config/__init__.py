"""`factfold.yaml`, checked and resolved."""
