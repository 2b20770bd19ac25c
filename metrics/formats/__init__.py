"""Reading and writing files: tables, line-aligned text, and other tools' formats."""
