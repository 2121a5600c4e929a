"""Reports: sections of plain blocks, written out as HTML, Word or Excel. They compute no statistics."""
