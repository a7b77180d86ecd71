"""Characters as plain data: model files, their manifests and their ragdoll profiles."""
