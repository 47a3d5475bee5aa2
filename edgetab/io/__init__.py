"""Input: pictures, PDFs, their text layers, and the caller's own words."""
