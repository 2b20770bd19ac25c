"""A module here adds its scores by subclassing `Metric` and giving each a `name`."""
