"""The only importer of pyopenxr: the session, its input and its swapchains."""
