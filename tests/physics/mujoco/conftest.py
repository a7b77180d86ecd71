from importlib.util import find_spec

import pytest

from rig_nodes.runner.trials.lab import Lab


@pytest.fixture(autouse=True)
def _needs_the_extra(monkeypatch, tmp_path):
    if not find_spec("mujoco"):
        pytest.skip('needs MuJoCo: pip install ".[mujoco]"')
    monkeypatch.chdir(tmp_path)
    yield
    # MuJoCo writes each of its warnings there.
    assert not (tmp_path / "MUJOCO_LOG.TXT").exists()


@pytest.fixture
def lab():
    return Lab(settings={"engine": "mujoco"})
