"""Named functions of the iterate, and their values. Nothing here knows an expansion."""
