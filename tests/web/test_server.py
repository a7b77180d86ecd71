"""What the server serves, whom it answers, and what it does with clients that misbehave."""

import gzip
import http.client
import io
import math
import random
import struct
import zipfile
from contextlib import closing, suppress

import psutil
import pytest

from rig_nodes.errors import InputError
from rig_nodes.web import assets, server
from rig_nodes.web.client import MAX_BURST, MAX_UNREAD_FRAMES
from rig_nodes.web.lobby import MAX_PLAYERS, SEAT_KEPT_S
from rig_nodes.web.protocol import MAX_MESSAGE_BYTES, read_command, read_input
from rig_nodes.web.sockets import MAX_CLIENTS

from .raw_client import BINARY, PING, TEXT, RawClient, keyboard
from .stepped import until


@pytest.fixture
def connect():
    clients = []
    yield lambda world, **headers: clients.append(RawClient(world.port, **headers)) or clients[-1]
    for client in clients:
        client.close()


def get(world, path, method="GET", **headers):
    with closing(http.client.HTTPConnection("127.0.0.1", world.port, timeout=120)) as connection:
        connection.request(
            method, path, headers={k.replace("_", "-"): v for k, v in headers.items()}
        )
        response = connection.getresponse()
        return response.status, response.read(), response.headers


def seated(world, client, visitor):
    client.hello(visitor)
    assert client.notice("seat")["plays"]
    return next(seat for seat in world.lobby.playable_seats if seat.visitor.strip() == visitor)


def exchange(world, client, seat, devices):
    """One input, one frame's ticks, and the frame that answers."""
    client.input(world.time_s, devices)
    until(lambda: seat.arrival and seat.arrival.input.number == client.inputs)
    world.step(2)
    while struct.unpack_from("<I", frame := client.frame(), 4)[0] != client.inputs:
        pass
    return frame


def obey(world, client, kind, **fields):
    client.command(kind, **fields)
    until(world.lobby.commands.qsize)
    world.step()


def test_it_serves_the_page_and_the_scenes_parts_and_nothing_else(serve, connect, tmp_path):
    world = serve()
    (tmp_path / "secret.txt").write_text("secret")
    status, page, headers = get(world, "/")
    assert (status, b"Enter VR" in page) == (200, True)
    assert "default-src 'self'" in headers["Content-Security-Policy"]
    script = get(world, "/main.js", Accept_Encoding="gzip")[1]
    assert len(script) < 400_000 < len(gzip.decompress(script))
    client = connect(world)
    client.input(0.0)
    for part in client.notice("layout")["parts"]:
        assert get(world, "/" + part["url"])[1].startswith(b"glTF")
    for path in (
        "/secret.txt",
        "/../secret.txt",
        "/assets/../../server.py",
        f"/assets/{tmp_path}/secret.txt",
        "/%2e%2e/server.py",
        "/assets/",
        "/sounds/click",
        "/recording.zip",
    ):
        assert get(world, path)[0] == 404, path
    assert get(world, "/", "POST")[0] == 405


def test_another_site_can_neither_drive_it_nor_read_from_it(serve, connect):
    world = serve()
    own, rebound = f"localhost:{world.port}", f"example.invalid:{world.port}"
    assert connect(world).status == 101
    assert connect(world, Host="localhost:9000", Origin="http://localhost:9000").status == 101
    for origin in ("http://example.invalid", "http://localhost:1", f"https://{own}", "null", ""):
        assert connect(world, Origin=origin).status == 403, origin
    assert connect(world, Host=rebound, Origin=f"http://{rebound}").status == 403
    for host in (rebound, "localhost.example.invalid", "x@localhost", "192.0.2.1", "["):
        assert get(world, "/", Host=host)[0] in (400, 403), host
    assert get(world, "/main.js", Sec_Fetch_Site="cross-site", Sec_Fetch_Dest="script")[0] == 403
    assert get(world, "/", Sec_Fetch_Site="cross-site", Sec_Fetch_Dest="iframe")[0] == 403
    assert get(world, "/", Sec_Fetch_Site="cross-site", Sec_Fetch_Dest="document")[0] == 200


def test_it_listens_on_loopback_only(serve):
    port = serve().port
    listening = [it.laddr.ip for it in psutil.Process().net_connections() if it.laddr.port == port]
    assert listening == ["127.0.0.1"]


def test_a_port_that_is_taken_is_named(serve):
    port = serve().port
    with pytest.raises(InputError, match=f"port {port}: .*--port"):
        serve(port=port)


def test_without_the_page_it_says_what_to_install(rig, monkeypatch, tmp_path):
    monkeypatch.setattr(assets, "PAGE_FOLDER", tmp_path)
    status, _, errors = rig("web")
    assert (status, "Node.js" in errors, "make setup" in errors) == (1, True, True)


MISBEHAVIOURS = {
    "rubbish": lambda client: client.send(BINARY, b"\xff" * 40),
    "bad text": lambda client: client.send(TEXT, b'{"type": "strength", "value": NaN}'),
    "bad encoding": lambda client: client.send(TEXT, b"\xff"),
    "not a number": lambda client: client.input(0.0, keyboard(math.nan)),
    "too large": lambda client: client.send(BINARY, bytes(2 * MAX_MESSAGE_BYTES)),
    "a flood": lambda client: [client.input(0.0) for _ in range(2 * MAX_BURST)],
    "a flood of hellos": lambda client: [client.hello("eve", plays=False) for _ in range(20)],
    "a flood of pings": lambda client: [client.send(PING, b"") for _ in range(2 * MAX_BURST)],
}


def test_clients_that_misbehave_are_dropped_and_a_player_notices_nothing(serve, connect):
    def walk(misbehaviours):
        world = serve()
        seat = seated(world, player := connect(world), "ann")
        player.command("press", key="w", down=True)
        for misbehave in misbehaviours:
            client = connect(world)
            with suppress(ConnectionError):
                misbehave(client)
            client.closing_code()
            exchange(world, player, seat, keyboard())
        while player.inputs < 20:
            exchange(world, player, seat, keyboard())
        return [tick.state.segments for tick in world.ticks]

    undisturbed = walk([])
    assert undisturbed[-1][0].position[0] > 0.05
    assert walk(MISBEHAVIOURS.values()) == undisturbed


def test_a_client_that_stops_reading_is_dropped(serve, connect, caplog):
    world = serve()
    client = connect(world)
    for _ in range(MAX_UNREAD_FRAMES + 1):
        client.input(world.time_s)
        world.step()
        client.frame()
        client.frames = 0  # It has been taken from the socket, but the page never got to it.
    client.input(world.time_s)
    client.closing_code()
    assert "it has stopped reading" in caplog.text


def test_a_client_whose_socket_fills_up_is_dropped(serve, connect, caplog, monkeypatch):
    monkeypatch.setattr("rig_nodes.web.sockets._SEND_TIMEOUT_S", 0.2)
    monkeypatch.setattr("rig_nodes.web.client.WELCOME", {"type": "welcome", "": " " * 20_000_000})
    connect(serve())
    until(lambda: "it has stopped reading" in caplog.text)


def test_clients_players_and_requests_are_limited(serve, connect, monkeypatch):
    monkeypatch.setattr(server, "MAX_REQUESTS_PER_S", 0)
    monkeypatch.setattr(server, "MAX_REQUEST_BURST", MAX_CLIENTS + 1)
    world = serve()
    clients = [connect(world) for _ in range(MAX_CLIENTS)]
    for number, client in enumerate(clients[: MAX_PLAYERS + 1]):
        client.hello(f"visitor {number}")
        answer = client.notice("seat")
        assert answer["plays"] == (number < MAX_PLAYERS)
    assert "you are watching" in answer["reason"]
    assert connect(world).closing_code() == 1013
    assert get(world, "/")[0] == 429


def test_a_player_is_kept_for_their_visitor_and_then_removed(serve, connect):
    world = serve()
    seated(world, connect(world), "ann")
    seat = seated(world, bob := connect(world), "bob")
    exchange(world, bob, seat, keyboard(yaw_rad=1.0))
    first, second = (world.lobby.snapshot.players[name].state for name in ("player", seat.player))
    assert dict(first.bodies).keys() == dict(second.bodies).keys()
    again = connect(world)
    again.hello("bob")
    assert again.notice("seat")["yawRad"] == 1.0
    assert "another tab" in bob.notice("seat")["reason"]
    again.close()
    until(lambda: seat.arrival is None)
    assert seat in world.lobby.seats
    world.time_s += SEAT_KEPT_S + 1
    until(lambda: seat not in world.lobby.seats)
    world.step(2)
    assert not world.world.rig.other_players


def test_an_engine_for_one_rig_lets_a_second_browser_watch(serve, connect):
    pytest.importorskip("mujoco")
    world = serve(settings={"engine": "mujoco"})
    seated(world, connect(world), "ann")
    seated(world, bob := connect(world), "bob")
    world.step()
    assert "You are watching, because" in bob.notice("seat")["reason"]
    assert len(world.lobby.seats) == 1


def test_without_a_first_player_each_browser_joins_with_only_a_players_settings(serve, connect):
    world = serve(settings={"first_player": False, "volume": 0, "strength": 2})
    seat = seated(world, connect(world), "ann")
    world.step(2)
    assert world.state.is_absent
    assert world.world.rig.other_players[seat.player].settings == {"strength": 2}


def test_a_browser_whose_first_player_is_removed_joins_as_a_guest(serve, connect):
    world = serve()
    seated(world, connect(world), "ann")
    world.world.rig.world.remove("player")
    until(lambda: world.world.rig.other_players, world.step)
    assert [seat.visitor.strip() for seat in world.lobby.playable_seats] == ["ann"]


def test_wild_but_valid_poses_never_stop_the_world(serve, connect):
    world, chance = serve(), random.Random(0)
    clients = [connect(world), connect(world)]
    seats = [seated(world, client, name) for client, name in zip(clients, "ab", strict=True)]
    world.step()

    def pose():
        place = [
            chance.choice((0.0, chance.uniform(-2, 2), chance.uniform(-57, 57))) for _ in "xyz"
        ]
        return struct.pack("<3f4h", *place, *(chance.randint(-9, 9) for _ in "xyzw"))

    def hand(kind):
        axes = (chance.uniform(-1, 1) for _ in range(4))
        poses = [pose() for _ in range({0: 0, 3: 25}.get(kind, 1))]
        return struct.pack("<B4f?", kind, *axes, chance.random() < 0.5) + b"".join(poses)

    for _ in range(30):
        for client, seat in zip(clients, seats, strict=True):
            headset = b"\2\1" + pose() + hand(chance.randrange(4)) + hand(chance.randrange(4))
            exchange(world, client, seat, chance.choice((headset, headset, keyboard(1e5, 3.0))))
    for player in world.lobby.snapshot.players.values():
        assert math.hypot(*player.state.pelvis_velocity_m_s) < 10.0


def test_a_world_at_rest_sends_few_poses(serve, connect):
    world = serve()
    seat = seated(world, client := connect(world), "ann")
    first = exchange(world, client, seat, keyboard())
    obey(world, client, "pause", on=True)
    world.time_s += 1.0
    exchange(world, client, seat, keyboard())
    assert len(first) > 1000 > 50 > len(exchange(world, client, seat, keyboard()))


def test_a_recording_of_two_players_downloads_and_replays_exactly(serve, connect, rig, tmp_path):
    world = serve()
    seats = [seated(world, client := connect(world), name) for name in ("ann", "bob")]
    world.step(5)
    obey(world, client, "record", on=True)
    client.command("press", key="w", down=True)
    for _ in range(10):
        exchange(world, client, seats[1], keyboard())
    obey(world, client, "strength", value=2.0)
    obey(world, client, "reset")
    world.step(3)
    obey(world, client, "record", on=False)
    world.step(3)
    with zipfile.ZipFile(io.BytesIO(get(world, "/recording.zip")[1])) as archive:
        archive.extractall(tmp_path / "download")
    (bag,) = (tmp_path / "download").iterdir()
    assert (tmp_path / bag.name).is_dir()
    status, output, _ = rig(f"run --input {bag}")
    assert (status, "replay      exact" in output, "ticks       26 " in output) == (0, True, True)


def test_random_messages_are_read_or_refused_with_a_value_error():
    chance, refused = random.Random(0), 0
    for _ in range(3000):
        kinds = chance.choices(range(4), k=2)
        data = struct.pack("<dIIB?", 0.0, 1, 0, 2, True) + struct.pack(
            "<3f4h", 0, 1.6, 0, 0, 0, 0, 1
        )
        for kind in kinds:
            poses = {0: 0, 3: 25}.get(kind, 1)
            data += struct.pack("<B4f?", kind, 0, 0, 0, 0, False) + data[18:38] * poses
        read_input(data)
        damaged = bytearray(data[: chance.choice((len(data), chance.randrange(len(data))))])
        for _ in range(3 * bool(damaged)):
            damaged[chance.randrange(len(damaged))] = chance.randrange(256)
        try:
            read_input(bytes(damaged))
        except ValueError:
            refused += 1
    assert 1000 < refused < 3000
    for text in ("[" * 2000, "{}", '{"type": "hello"}', '{"type": "strength", "value": 21}'):
        with pytest.raises(ValueError, match="validation error"):
            read_command(text)
