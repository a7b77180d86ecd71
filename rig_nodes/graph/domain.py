"""Where on the ROS network a run lives: on this machine, and apart from every other run."""

import errno
import itertools
import os
import random
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib.resources import files

from rig_nodes.errors import InputError, RigError

_FREE_IDS = range(1, 102)
"""0 is everyone's default, and the ports of higher ones are among Linux's ephemeral ports."""

_HIGHEST_ID = 232
_FIRST_DISCOVERY_PORT = 7410
_PORTS_PER_DOMAIN = 250
_LOCAL_ONLY = {
    "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
    "ROS_STATIC_PEERS": "",
    "ROS_DISCOVERY_SERVER": "",
}
_PROFILE_VARIABLES = ("FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE")


def _dds_variables() -> dict[str, str]:
    """Our Fast DDS profile is used unless the user has one."""
    if any(os.environ.get(name) for name in _PROFILE_VARIABLES):
        return _LOCAL_ONLY
    return _LOCAL_ONLY | {_PROFILE_VARIABLES[0]: str(files("rig_nodes") / "config" / "fastdds.xml")}


@dataclass(frozen=True)
class Domain:
    id: int
    namespace: str = ""
    """Empty, unless an earlier run is using the domain that the user chose."""

    def ros_arguments(self) -> list[str]:
        if not self.namespace:
            return []
        return ["--ros-args", "-r", f"__ns:={self.namespace}", "-r", "/clock:=clock"]

    def variables(self) -> dict[str, str]:
        return _dds_variables() | {"ROS_DOMAIN_ID": str(self.id)}

    @contextmanager
    def environment(self) -> Iterator[None]:
        """ROS takes its discovery range only from the environment, as a context starts."""
        variables = _dds_variables()
        before = {name: os.environ.get(name) for name in variables}
        os.environ.update(variables)
        try:
            yield
        finally:
            for name, value in before.items():
                if value is None:
                    del os.environ[name]
                else:
                    os.environ[name] = value


@contextmanager
def claim_domain() -> Iterator[Domain]:
    """ROS_DOMAIN_ID if that is set, else a domain that nothing on this machine is using."""
    for domain in _candidates():
        with ExitStack() as held:
            # An abstract socket is a lock that leaves no file and dies with its process.
            claim = held.enter_context(socket.socket(socket.AF_UNIX))
            if _binds(claim, f"\0rig_nodes/{domain.id}{domain.namespace}"):
                yield domain
                return
    raise RigError("every ROS domain on this machine is in use; set ROS_DOMAIN_ID to share one")


def _candidates() -> Iterator[Domain]:
    chosen = os.environ.get("ROS_DOMAIN_ID", "").strip()
    if not chosen:
        # At random, so that a run seldom meets what is left of the one before.
        shuffled = random.SystemRandom().sample(_FREE_IDS, len(_FREE_IDS))
        yield from (Domain(each) for each in shuffled if _is_silent(each))
    elif chosen.isdecimal() and int(chosen) <= _HIGHEST_ID:
        yield Domain(int(chosen))
        yield from (Domain(int(chosen), f"/rig_{number}") for number in itertools.count(2))
    else:
        raise InputError(
            f'ROS_DOMAIN_ID is "{chosen}"; expected a whole number, 0 to {_HIGHEST_ID}'
        )


def _is_silent(domain_id: int) -> bool:
    """The first DDS participant of a domain takes a port that follows from the domain's id."""
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        return _binds(probe, ("127.0.0.1", _FIRST_DISCOVERY_PORT + _PORTS_PER_DOMAIN * domain_id))


def _binds(claim: socket.socket, address: str | tuple[str, int]) -> bool:
    try:
        claim.bind(address)
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise RigError(f"the graph needs local sockets: {error.strerror}") from None
        return False
    return True
