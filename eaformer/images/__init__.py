"""Picture files and arrays: decoding, colour, orientation and resizing."""
