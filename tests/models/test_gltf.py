import math
import struct

import numpy as np
import pytest
from numpy.testing import assert_allclose

from rig_nodes.models.reader import load_model
from rig_nodes.spatial import vec

OUR_TRIANGLE = [(0, 0, 0), (0, 1, 0), (0, 0, 2)]


def faces(mesh):
    a, b, c = mesh.positions_m[mesh.triangles.T]
    return np.cross(b - a, c - a)


@pytest.mark.parametrize("form", ["text", "binary"])
def test_the_front_is_x_the_left_is_y_and_missing_normals_come_from_the_faces(handmade, load, form):
    (mesh,) = load(getattr(handmade.Gltf(), form)()).meshes
    assert_allclose(mesh.positions_m, OUR_TRIANGLE)
    assert_allclose(mesh.normals, [vec.X] * 3)
    assert_allclose(faces(mesh), [(2, 0, 0)])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_as_windows_editors_save_it_is_read(handmade, load, encoding):
    assert len(load(handmade.Gltf().text().decode().encode(encoding)).meshes) == 1


def test_the_scale_is_along_the_files_axes_and_normals_stay_perpendicular_to_the_surface(
    handmade, load
):
    file = handmade.Gltf([(0, 0, 1), (1, 0, 0), (0, 1, 0)])
    file.attributes["NORMAL"] = file.accessor([[3**-0.5] * 3] * 3)
    file.root["nodes"].append({"translation": [1, 1, 1]})
    model = load(file.text(), (2, 3, 5))
    assert model.bones[1].rest.position == (5, 2, 3)
    assert_allclose(model.meshes[0].positions_m, [(5, 0, 0), (0, 2, 0), (0, 0, 3)])
    assert_allclose(model.meshes[0].normals[0], vec.unit(faces(model.meshes[0])[0]), rtol=1e-6)


def test_a_skin_is_brought_to_the_nodes_pose_and_ignores_its_own_node(handmade, load):
    model = load(handmade.Gltf().skinned().binary())
    assert [(bone.name, bone.parent) for bone in model.bones] == [
        ("", None),
        ("low", None),
        ("high", 1),
    ]
    (mesh,) = model.meshes
    assert_allclose(mesh.positions_m, [(0, 0, 0), (0, 1, 0), (0, 0, 3)])
    assert mesh.bones[:, 0].tolist() == [1, 1, 2]
    assert_allclose(mesh.weights, [(1, 0, 0, 0)] * 3)


def test_of_eight_weights_the_four_strongest_are_kept(handmade, load):
    file = handmade.Gltf().skinned()
    file.attributes["WEIGHTS_0"] = file.accessor([(0.1, 0.1, 0.1, 0.05)] * 3)
    file.attributes["JOINTS_1"] = file.accessor([(1, 1, 1, 1)] * 3, "u2")
    file.attributes["WEIGHTS_1"] = file.accessor([(0.5, 0.05, 0.05, 0.05)] * 3)
    (mesh,) = load(file.binary()).meshes
    assert mesh.bones[0].tolist() == [1, 1, 2, 2]
    assert_allclose(mesh.weights[0], (0.625, 0.125, 0.125, 0.125))


def test_a_mesh_with_no_skin_follows_its_node_under_matrices_rotations_and_mirrors(handmade, load):
    file = handmade.Gltf()
    file.attributes["NORMAL"] = file.accessor([(0, 0, 1)] * 3)
    quarter_about_up = [0, 0.5**0.5, 0, 0.5**0.5]
    file.root["nodes"] = [
        {"mesh": 0, "rotation": quarter_about_up, "scale": [-1, 1, 1]},
        {"children": [0], "matrix": [2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 0, 1, 0, 1]},
    ]
    model = load(file.text())
    (mesh,) = model.meshes
    assert_allclose(mesh.positions_m, [(0, 0, 1), (2, 0, 1), (0, 0, 5)], atol=1e-6)
    assert_allclose([mesh.normals[0], vec.unit(faces(mesh)[0])], [vec.Y] * 2, atol=1e-6)
    assert not mesh.bones.any()
    assert model.parents_first() == [1, 0]


def test_only_the_files_own_scene_is_drawn(handmade, load):
    file = handmade.Gltf()
    file.root["nodes"] += [{"children": [2]}, {"mesh": 0}]
    file.root |= {"scenes": [{"nodes": [0]}, {"nodes": [1]}], "scene": 1}
    assert [mesh.bones[0, 0] for mesh in load(file.text()).meshes] == [2]


@pytest.mark.parametrize(("mode", "order"), [(5, [0, 1, 3, 2]), (6, [0, 1, 2, 3])])
def test_strips_and_fans_keep_their_winding(handmade, load, mode, order):
    file = handmade.Gltf([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)])
    file.primitive |= {"mode": mode, "indices": file.accessor(order, "u1")}
    assert_allclose(faces(load(file.text()).meshes[0]), [vec.X] * 2)
    file.primitive["mode"] = 1
    assert not load(file.text()).meshes


def test_strides_quantised_and_sparse_accessors_and_default_morphs_are_applied(handmade, load):
    file = handmade.Gltf()
    padded = np.array([(9, 0, 0, 0), (9, 32767, 0, 0), (9, 0, -32768, 0)], "<i2")
    stored = {"bufferView": file.view(padded.tobytes(), byteStride=8), "byteOffset": 2}
    file.root["accessors"][0] |= {**stored, "componentType": 5122, "normalized": True}
    indices = {"bufferView": file.view(bytes([1])), "componentType": 5121}
    values = {"bufferView": file.view(struct.pack("<3f", 0, 0, 4))}
    sparse = {"count": 1, "indices": indices, "values": values}
    file.root["accessors"].append(
        {"componentType": 5126, "count": 3, "type": "VEC3", "sparse": sparse}
    )
    file.primitive["targets"] = [{"POSITION": 1}]
    file.root["meshes"][0]["weights"] = [0.5]
    assert_allclose(load(file.binary()).meshes[0].positions_m, [(0, 0, 0), (2, 1, 0), (0, 0, -1)])


def test_a_material_has_its_colours_alpha_sides_and_placed_texture(handmade, load):
    png = handmade.image()
    file = handmade.Gltf().textured(
        handmade.data_uri(png), alphaMode="MASK", alphaCutoff=0.25, doubleSided=True
    )
    moved = {"offset": [0.5, 0], "scale": [2, 3], "rotation": math.pi / 2, "texCoord": 1}
    base = file.root["materials"][0]["pbrMetallicRoughness"]
    base["baseColorFactor"] = [0.5, 0.25, 1, 0.75]
    base["baseColorTexture"]["extensions"] = {"KHR_texture_transform": moved}
    file.root["samplers"] = [{"wrapS": 33071, "wrapT": 33648, "magFilter": 9728}]
    file.root["textures"][0]["sampler"] = 0
    file.attributes["TEXCOORD_1"] = file.accessor([(0, 0), (1, 0), (0, 1)])
    file.attributes["COLOR_0"] = file.accessor([(255, 51, 0)] * 3, "u1", normalized=True)
    (mesh,) = load(file.text()).meshes
    material, texture = mesh.material, mesh.material.texture
    assert material.colour == (0.5, 0.25, 1, 0.75)
    assert (material.alpha, material.alpha_cutoff, material.two_sided) == ("mask", 0.25, True)
    assert (texture.image, texture.wrap, texture.smooth) == (png, ("clamp", "mirror"), False)
    assert_allclose(mesh.uvs, [(0.5, 0), (0.5, -2), (3.5, 0)], atol=1e-6)
    assert_allclose(mesh.colours[0], (1, 0.2, 0, 1))


def test_an_older_specular_material_has_its_diffuse_colour(handmade, load):
    older = {"KHR_materials_pbrSpecularGlossiness": {"diffuseFactor": [0, 0.5, 0, 1]}}
    file = handmade.Gltf().textured("unused.png", extensions=older)
    assert load(file.text()).meshes[0].material.colour == (0, 0.5, 0, 1)


def test_vrm_0_is_rotated_and_its_bones_get_the_names_of_vrm_1(handmade, load):
    file = handmade.Gltf().skinned()
    names = {"head": 2, "leftThumbProximal": 1, "leftThumbIntermediate": 0, "jaw": -1}
    humanoid = {"humanBones": [{"bone": name, "node": node} for name, node in names.items()]}
    eyes = {"firstPersonBone": -1, "firstPersonBoneOffset": {"x": 0, "y": 0.25, "z": 0.5}}
    file.root["extensions"] = {"VRM": {"humanoid": humanoid, "firstPerson": eyes}}
    model = load(file.binary())
    assert model.humanoid == {"head": 2, "leftThumbMetacarpal": 1, "leftThumbProximal": 0}
    assert model.eyes_m == (0.5, 0, 3.25)
    assert_allclose(model.meshes[0].positions_m[1], (0, -1, 0))


@pytest.mark.parametrize(
    ("place", "value", "words"),
    [
        ("asset.version", "1.0", 'asset.version: is "1.0"; only glTF 2'),
        ("extensionsRequired", ["KHR_gaussian_splatting"], "export the model without it"),
        ("nodes.2.children", [1], "nodes[1]: its parents form a cycle"),
        ("nodes.0.children", [0], "nodes[0]: its parents form a cycle"),
        ("nodes.0.children", [2], "node 2 is already a child of node 0"),
        ("nodes.0.children", [-1], "nodes[0].children: names number -1 of the nodes"),
        ("nodes.0.children", ["two"], 'nodes[0].children[0]: is "two"; should be a valid integer'),
        ("nodes.1", 7, "nodes[1]: is 7; should be an object"),
        ("nodes.2.translation", [0, math.nan, 0], "nodes[2].translation: should be 3 finite"),
        ("nodes.2.translation", [0, 1e9, 0], "check the model's scale"),
        ("nodes.2.rotation", [0, 0, 0, 0], "should be a unit quaternion"),
        ("nodes.2.rotation", [0, 0, 0, 1e-200], "should be a unit quaternion"),
        ("nodes.2.rotation", [0, 0, 0, 1e200], "should be a unit quaternion"),
        ("nodes", [{}] * 10_001, "10,001 bones; the limit is 10,000"),
        ("nodes", [{"mesh": 0}] * 1001, "1,001 meshes; the limit is 1,000"),
        (
            "accessors.0.count",
            2**31,
            "accessors[0]: has a count of 2147483648, too many for its 36",
        ),
        ("accessors.0", {"componentType": 5126, "count": 10**6, "type": "VEC3"}, "and no data"),
        ("accessors.0.byteOffset", -12, "too many for its 36 bytes"),
        ("accessors.3.count", 2, "accessors[3]: has 2 entries, but 3 are needed"),
        ("bufferViews.0.byteLength", 10**12, "bufferViews[0]: does not fit"),
        ("bufferViews.0.byteStride", 4, "but a stride of 4"),
        ("skins.0.joints", [2], "a vertex follows bone 1, but there are 1"),
        ("skins.0.joints", [2, 3], "skins[0].joints: names number 3 of the nodes"),
    ],
)
def test_a_bad_value_is_refused_with_its_place(handmade, refusal, place, value, words):
    file = handmade.Gltf().skinned()
    *steps, last = (int(step) if step.isdigit() else step for step in place.split("."))
    holder = file.root
    for step in steps:
        holder = holder[step]
    holder[last] = value
    assert words in refusal(file.binary())


def test_bad_vertices_are_refused_but_a_bad_normal_is_recomputed(handmade, load, refusal):
    assert "not a finite number" in refusal(handmade.Gltf([(0, 0, math.nan)] * 3).binary())
    file = handmade.Gltf()
    file.attributes["NORMAL"] = file.accessor([(0, 0, 0), (math.nan, 0, 0), (0, 2, 0)])
    assert_allclose(load(file.binary()).meshes[0].normals, [vec.X, vec.X, vec.Z])
    file.primitive["indices"] = file.accessor([0, 1, 3], "u2")
    assert "uses vertex 3, but there are 3" in refusal(file.binary())


def test_a_file_that_is_cut_short_anywhere_is_refused(handmade, refusal):
    content = handmade.Gltf().skinned().binary()
    for length in range(4, len(content), 37):
        assert "cut short" in refusal(content[:length])


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "is not a model"),
        (b"solid cube", "is not a model"),
        (b'{"rig": "0.36.0"}', "is not a model"),
        (b'{"asset": {}\n]', "line 2, column 1: is not JSON"),
        (b'{"asset":' + b"[" * 100_000, "nested over 64 levels"),
        (b'{"asset":[' + b"0," * 2_000_000, "over 2,000,000 values"),
    ],
    ids=range(6),
)
def test_a_file_that_is_not_gltf_is_refused(refusal, content, words):
    assert words in refusal(content)


@pytest.mark.parametrize("scale", [0, -1, math.nan, (1, 1)])
def test_a_scale_must_be_positive(handmade, refusal, scale):
    assert "the scale is" in refusal(handmade.Gltf().text(), scale)


@pytest.mark.parametrize(
    ("name", "bones", "triangles", "height_m"),
    [
        ("RiggedFigure.glb", 22, 256, 1.45),
        ("CesiumMan.glb", 22, 4672, 1.51),
        ("Godette_vrm_v4.vrm", 71, 3439, 1.50),
    ],
)
def test_the_samples_stand_on_the_floor(data, name, bones, triangles, height_m):
    model = load_model(data / "models" / name)
    heights_m = np.concatenate([mesh.positions_m[:, 2] for mesh in model.meshes])
    assert (len(model.bones), sum(len(mesh.triangles) for mesh in model.meshes)) == (
        bones,
        triangles,
    )
    assert (heights_m.min(), heights_m.max()) == pytest.approx((0, height_m), abs=0.01)
    if name.endswith(".vrm"):
        hand, foot, toes = (
            model.bones[model.humanoid[f"left{part}"]].rest.position
            for part in ("Hand", "Foot", "Toes")
        )
        assert hand[1] > 0.4
        assert toes[0] > foot[0]
