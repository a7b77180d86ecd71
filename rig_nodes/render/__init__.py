"""Pictures of the simulated body. The only importer of OpenGL."""
