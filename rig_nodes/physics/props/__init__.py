"""The parts of `scenery`: how the scene's bodies and joints are put into the engine."""
