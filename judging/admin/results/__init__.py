"""The pages for following a study and reading its results."""
