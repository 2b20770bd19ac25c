"""The studies in which judges make summaries themselves."""
