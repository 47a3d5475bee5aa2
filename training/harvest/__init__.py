"""Takes labels from real PDFs: grids from drawn rules, regions from tags, and lines from the text layer."""
