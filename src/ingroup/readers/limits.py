"""The limits on what is read. docs/inputs.md states them for users."""

MAX_DOCUMENT = 20_000_000  # bytes of text or HTML, after unpacking
MAX_ROW = 32_000_000  # bytes of one row as stored, with its escapes and other fields
MAX_STRUCTURE = 5_000_000  # bytes of one row of JSON that lie outside its strings
MAX_WORKBOOK = 200_000_000  # bytes of a spreadsheet, after unpacking
MAX_CELLS = 10_000_000  # rows times columns of a sheet
MAX_TAGS = 500_000  # block, link and quotation tags on a page
MAX_DEPTH = 4_000  # of those, how many may be open at once
PARSER_SECONDS = 3.0  # for a page, and one more for each megabyte of its markup and text
PARSER_MEMORY = 500_000_000

BLOCK = 4 << 20  # bytes in a unit of work
HEAD = 1 << 20  # bytes from which a file's format, encoding and columns are told
