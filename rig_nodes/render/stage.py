"""The renderer stage. Building it is cheap: OpenGL is loaded only when a view is opened."""

from rig_nodes.render.settings import RenderSettings
from rig_nodes.signals.stages import Setup


class Renderer:
    settings_type = RenderSettings

    def __init__(self, setup: Setup, settings: RenderSettings) -> None:
        self._setup = setup
        self._settings = settings
