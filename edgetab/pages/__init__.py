"""From a page, a photo or a PDF to straight pictures of its tables."""
