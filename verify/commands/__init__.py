"""One typed function for each command; the command line wraps them thinly."""
