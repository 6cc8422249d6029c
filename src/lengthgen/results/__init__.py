"""Every record that a command returns or stores, with its storage and its view."""
