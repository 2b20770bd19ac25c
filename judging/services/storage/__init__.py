"""The database and the data folder: upgrades, locks, bulk writes and backups."""
