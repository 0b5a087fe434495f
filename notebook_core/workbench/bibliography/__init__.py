"""A notebook's references: imported from BibTeX or RIS, matched to sources, and cited in exports."""
