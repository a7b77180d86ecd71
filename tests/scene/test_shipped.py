import pytest

from rig_nodes.errors import InputError
from rig_nodes.scene.shipped import shipped_scene


def test_the_playground_loads_with_no_warning(caplog):
    assert {body.kind for body in shipped_scene("playground").bodies} >= {"static", "dynamic"}
    assert not caplog.messages


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(InputError, match="did you mean playground"):
        shipped_scene("../scenes/playground")
