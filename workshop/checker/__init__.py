"""The rules behind check.py."""
