"""The format of saved files: the document, arrays, and migrations from earlier versions."""
