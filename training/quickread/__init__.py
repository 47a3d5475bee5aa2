"""QuickRead: the small recogniser that reads plain print before PP-OCR is asked."""
