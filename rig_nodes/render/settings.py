"""What the user can choose about the pictures."""

from pydantic import Field

from rig_nodes.signals.clock import TICK_RATE_HZ
from rig_nodes.signals.stages import Settings

MIN_DISTANCE_M, MAX_DISTANCE_M = 0.5, 50.0
MAX_ELEVATION_DEG = 89.0


class RenderSettings(Settings):
    ghosts: bool = False
    """Draw the body's target as a translucent ghost."""

    camera_azimuth_deg: float = -55.0
    """Where the camera stands, anticlockwise from the way that the room first faces."""

    camera_elevation_deg: float = Field(default=14.0, ge=-MAX_ELEVATION_DEG, le=MAX_ELEVATION_DEG)
    """How far above the horizontal the camera stands."""

    camera_distance_m: float = Field(default=3.6, ge=MIN_DISTANCE_M, le=MAX_DISTANCE_M)
    """From the camera to the body."""

    video_width: int = Field(default=640, ge=16, le=4096, multiple_of=2)
    """In pixels, of the video and of the window as it opens. Even, as H.264 requires."""

    video_height: int = Field(default=360, ge=16, le=4096, multiple_of=2)
    """In pixels. Without a graphics card, drawing time goes with width times height."""

    video_fps: int = Field(default=30, ge=1, le=TICK_RATE_HZ)
    """Frames for each simulated second of a video, and for each real second of the window."""

    video_antialias: bool = True
    """Smooth the edges of bodies. Without a graphics card, off draws faster."""
