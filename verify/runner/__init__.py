"""Finding claims, running them on problems, and adding up the evidence."""
