"""The evidence matrix: sources as rows, questions as columns, and a cited answer in each cell."""
