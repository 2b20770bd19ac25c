"""A module for each protocol that needs more than `make_campaign` and its default settings.

`prepare(campaign)` adds what the protocol needs, once however often it is called, and gives
settings. `SAYS` lists those of the contract's secret words that its own wording uses.
"""
