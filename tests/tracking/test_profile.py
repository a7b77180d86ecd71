import pytest

from rig_nodes.anatomy.measurements import Measurements
from rig_nodes.errors import InputError
from rig_nodes.tracking.profile import (
    read_profile,
    user_measurements,
    user_profile_path,
    write_profile,
)

PLAIN = "version: 1\nheight: 1.8\nmass: 70\n"


def read(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "me.yaml"
    path.write_text(text, encoding)
    return read_profile(path)


def test_every_field_is_read(tmp_path):
    text = PLAIN + "arm_length: 0.6\nfloor_offset: -0.3\n"
    assert read(tmp_path, text) == Measurements(1.8, 70, 0.6, -0.3)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (PLAIN, "utf-8-sig"),
        (PLAIN, "utf-16"),
        ("---\n# me\nVersion: '1'\nHeight: 1,8 m\nMASS: 070kg\narm length:\n", "utf-8"),
        ('{"version": 1.0, "height": 1.8, "mass": 7e1, "floor_offset": null}', "utf-8"),
    ],
)
def test_a_profile_as_people_type_it_reads_like_a_clean_one(tmp_path, text, encoding):
    assert read(tmp_path, text, encoding) == Measurements(1.8, 70)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("- 1\n", "is not a profile"),
        ("height: 1.8\nmass: 70\n", "version is missing"),
        ("version: 2\nwingspan: 2\n", 'line 1: version is "2"'),
        ("version: 1\nheight: 1.8\n", "mass is missing"),
        (PLAIN.replace("1.8", "180"), "line 2: height is 180, which looks like centimetres"),
        (PLAIN.replace("1.8", "180 cm"), 'line 2: height is "180 cm"'),
        (PLAIN.replace("70", "-70"), "line 3: mass is -70; expected a number from 15 to 250"),
        (PLAIN.replace("70", "nan"), "line 3: mass is nan"),
        (PLAIN + "arm_lenght: 0.6\n", "line 4: unknown field .* did you mean arm_length"),
        (PLAIN + "arm_length: 0.95\n", "line 4: arm_length is 0.95; .* at this height"),
        (PLAIN + "mass: 80\n", "line 4: mass is given twice"),
        (PLAIN + "floor_offset: [1]\n", "line 4: holds a list"),
        (PLAIN + "\tfloor_offset: 1\n", "line 4: is not valid YAML"),
        ("\0", "not UTF-8 text"),
        pytest.param("- " * 5000, "is nested", id="deep"),
        pytest.param("#" * 20_000, "is larger than", id="large"),
    ],
)
def test_a_bad_profile_is_refused_with_place_and_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=f"me.yaml.*{message}"):
        read(tmp_path, text)


@pytest.mark.parametrize("person", [Measurements(), Measurements(1.6, 55.5, 0.53, -1e-5, 1.1)])
def test_a_written_profile_reads_back(tmp_path, person):
    write_profile(tmp_path / "p.yaml", person)
    assert read_profile(tmp_path / "p.yaml") == person


def test_a_profile_that_would_not_open_is_not_written(tmp_path):
    path = tmp_path / "p.yaml"
    path.write_text(PLAIN)
    with pytest.raises(InputError, match=r"p\.yaml: not written.*less than the standing"):
        write_profile(path, Measurements(seated_eye_height_m=1.7))
    assert [file.read_text() for file in tmp_path.iterdir()] == [PLAIN]


def test_the_users_own_profile_is_in_their_configuration_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    assert user_measurements() == Measurements()
    write_profile(user_profile_path(), Measurements(1.9))
    assert user_measurements() == read_profile(tmp_path / "rig_nodes" / "profile.yaml")
    assert user_measurements().height_m == 1.9
