"""Hantei's computations: plain values and DataFrames in and out, with no database."""

__version__ = "0.1.0"
