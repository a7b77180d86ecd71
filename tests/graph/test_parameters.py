import pytest
from rclpy.node import Node
from rclpy.parameter import Parameter

from rig_nodes.graph.endpoint import open_endpoint
from rig_nodes.graph.parameters import declare_settings
from rig_nodes.runner.config import DEFAULT_PLUGINS, RigConfig


@pytest.fixture
def make_node(domain):
    with open_endpoint("node", domain, lambda: None) as ros:
        yield lambda *overrides: Node(
            "stage", context=ros.node.context, parameter_overrides=list(overrides)
        )


@pytest.mark.parametrize("role", DEFAULT_PLUGINS)
def test_every_setting_is_a_described_read_only_parameter(role, make_node):
    node, settings = make_node(), RigConfig().stage_settings(role)
    assert declare_settings(node, settings) == {}
    for name, value in settings.model_dump(mode="json").items():
        assert node.get_parameter(name).value == value
        assert node.describe_parameter(name).description
        assert not node.set_parameters([Parameter(name, value=value)])[0].successful


def test_an_override_is_handed_back_for_the_stage(make_node):
    node = make_node(Parameter("strength", value=2.0))
    assert declare_settings(node, RigConfig().stage_settings("ground_control")) == {"strength": 2.0}
