"""How a study meets judges who are recruited online: its settings and questionnaires."""
