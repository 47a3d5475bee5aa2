"""Cell text: cut from the picture and read, or matched from words that the caller brings."""
