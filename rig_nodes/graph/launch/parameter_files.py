"""Writes the ROS parameter files of a launch."""

import json
from collections.abc import Collection, Mapping
from pathlib import Path

import yaml

from rig_nodes.errors import InputError
from rig_nodes.files import check_readable


def parameter_file(path: Path, parameters: Mapping[str, object]) -> Path:
    """Writes JSON, a subset of YAML in which a string is never read as a number."""
    # ROS refuses a file with no parameter in it.
    values = {"use_sim_time": False, **parameters}
    text = json.dumps({"/**": {"ros__parameters": values}}, ensure_ascii=False)
    path.write_text(text, encoding="utf-8", errors="replace")
    return path


def without_parameters(given: Path, names: Collection[str], copy: Path) -> Path:
    """A user's file, or a copy in which those parameters are renamed, so that a later file wins.

    ROS prefers an earlier integer to a later float, and a node's own section to a later `/**`.
    """
    check_readable(given)
    try:
        document = yaml.compose(given.read_bytes(), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{given}: is not valid YAML: {' '.join(str(error).split())}") from None
    waiting, seen, is_changed = [("", document)], set(), False
    while waiting:
        section, node = waiting.pop()
        if isinstance(node, yaml.MappingNode) and node not in seen:
            seen.add(node)
            for key, value in node.value:
                if section != "ros__parameters":
                    waiting.append((key.value, value))
                elif isinstance(key.value, str) and key.value in names:
                    key.value, is_changed = f"overridden_{key.value}", True
    if document and is_changed:
        copy.write_text(yaml.serialize(document, Dumper=yaml.BaseDumper), encoding="utf-8")
    return copy if is_changed else given
