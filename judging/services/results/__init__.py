"""What a study's answers add up to: progress, tables, results and the export."""
