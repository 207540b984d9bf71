"""One reader per benchmark format, the codec, and the download."""
