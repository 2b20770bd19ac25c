"""The pages for uploading files."""
