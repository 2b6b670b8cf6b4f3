"""The built-in collections of claims, each with the machinery that only it needs."""
