"""What the workbench stores: verdicts and the versioned JSON of ``results.json``."""
