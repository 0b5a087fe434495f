"""From text placed on a page, by a PDF or by OCR, to paragraphs in reading order."""
