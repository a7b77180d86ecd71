import pytest

from rig_nodes.errors import InputError
from rig_nodes.scene.shipped import shipped_scene


@pytest.mark.parametrize("name", ["playground", "yard"])
def test_a_shipped_scene_loads_with_no_warning(caplog, name):
    assert {body.kind for body in shipped_scene(name).bodies} >= {"static", "dynamic"}
    assert not caplog.messages


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(InputError, match="did you mean playground"):
        shipped_scene("../scenes/playground")
