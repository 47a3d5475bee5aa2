"""The steps from what a PDF page holds to what it shows."""
