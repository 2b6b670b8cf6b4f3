"""All that is known of one problem: its analysis, its onset, and its page of the report."""
