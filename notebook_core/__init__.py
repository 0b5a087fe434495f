"""Research Notebook: ask your papers, and open the page behind every claim."""
