"""The Explain page. Its chess is done in a helper process, which `analyst` keeps."""
