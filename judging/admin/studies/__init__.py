"""The pages for drafting and running a study."""
