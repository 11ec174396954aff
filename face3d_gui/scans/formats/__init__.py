"""One module for each file format. Each has `read(data, source, colours) -> Scan`."""
