"""These tests run against a real OpenXR runtime. `make test-xr` sets it up and runs them."""

import math
import os
import subprocess
from contextlib import ExitStack, closing

import pytest

from rig_nodes.spatial import quat

from .service import Monado, wait_for


@pytest.fixture(scope="session")
def _sandbox():
    if not os.environ.get("RIG_MONADO_SANDBOX"):
        pytest.skip("needs Monado, in a network of its own: type `make test-xr`")


@pytest.fixture(scope="session")
def _service(_sandbox, tmp_path_factory):
    service = Monado(tmp_path_factory.mktemp("monado"))
    yield service
    service.kill()


@pytest.fixture
def monado(_service, monkeypatch):
    """A running runtime. A test fails if the core validation layer finds fault with any call."""
    for name, value in _service.environment.items():
        monkeypatch.setenv(name, value)
    if not _service.is_running:
        _service.start()
    _service.complaints.unlink(missing_ok=True)
    yield _service
    assert _service.validation_errors() == []


def _same(pose, other):
    """Within the 1 mm and 0.1 degrees that tracking is held to."""
    if pose is None or other is None:
        return pose is other
    turn_deg = math.degrees(quat.angle_between(pose.rotation, other.rotation))
    return math.dist(pose.position, other.position) <= 0.001 and turn_deg <= 0.1


def _matches(got, sent):
    poses = zip((got.head, *got.hands), (sent.head, *sent.hands), strict=True)
    controls = zip(got.controls, sent.controls, strict=True)
    return all(_same(*pair) for pair in poses) and all(
        tuple(mine) == pytest.approx(tuple(theirs), abs=1e-6) for mine, theirs in controls
    )


@pytest.fixture(scope="session")
def matches():
    """Whether one sample is what another was sent as."""
    return _matches


class Puppet:
    """Moves the runtime's devices and reads them back, a tick at a time, however slow it is."""

    def __init__(self, monado, source):
        self._monado, self.source = monado, source
        self.tick = -1
        wait_for(lambda: source.sample(0) and source.devices.session == "focused", "the focus")

    def move(self, sent, until=None, **how):
        self._monado.move(sent, **how)
        arrived = until or (lambda got: _matches(got, sent))
        self.tick += 1
        return wait_for(
            lambda: arrived(got := self.source.sample(self.tick)) and got, f"the devices: {sent}"
        )


@pytest.fixture
def puppet(monado):
    """Called with a source plugin, which is opened in a headless session."""
    with ExitStack() as stack:
        yield lambda plugin, argument="": Puppet(
            monado, stack.enter_context(closing(plugin(argument)))
        )


@pytest.fixture
def display(_sandbox):
    """The name of an X display."""
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "960x540x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield f":{int(server.stdout.readline())}"
        finally:
            server.terminate()


@pytest.fixture
def monado_on_screen(_service, display, monkeypatch, tmp_path):
    """In place of the usual runtime, one whose compositor shows both eyes on the display."""
    _service.kill()
    service = Monado(tmp_path, display)
    for name, value in service.environment.items():
        monkeypatch.setenv(name, value)
    try:
        service.start()
        yield service
    finally:
        service.kill()
    assert service.validation_errors() == []
