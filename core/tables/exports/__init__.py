"""The exports of common tools, recognised by their headers."""
