"""Meshes of trimesh, Open3D and PyVista, from and to arrays. A library is imported only to make one of its meshes."""

import importlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy

from ._arrays import Arrays
from ._errors import require, warn_of

FULL_BYTE = 255


@dataclass
class Belongings:
    """What a library's mesh has besides arrays, such as a texture. It goes back into a mesh of that library."""

    library: str = ""
    items: dict[str, Any] = field(default_factory=dict)

    def take_for(self, library: str) -> dict[str, Any]:
        """Warns of those that another library, or a file, does not get."""
        if library == self.library:
            return self.items
        warn_of(f"the {name} of a {self.library} mesh goes only back to {self.library}" for name in self.items)
        return {}


def is_of(value: object, library: str, *kinds: str) -> bool:
    return any(base.__module__.partition(".")[0] == library and base.__name__ in kinds for base in type(value).__mro__)


def filled(named: Mapping[str, Any]) -> dict[str, Any]:
    """Those that hold values, as plain arrays."""
    return {name: numpy.asarray(values) for name, values in named.items() if values is not None and len(values) != 0}


def with_seams_split(arrays: Arrays) -> Arrays:
    """For a library without values at corners. A vertex gets a copy for each set of values that its corners have."""
    if not arrays.corner_attributes:
        return arrays
    corners = arrays.faces.reshape(-1)
    columns = [corners, *arrays.corner_attributes.values()]
    keys = numpy.hstack([numpy.ascontiguousarray(c).reshape(len(corners), -1).view("uint8") for c in columns])
    _, firsts, numbers = numpy.unique(keys, axis=0, return_index=True, return_inverse=True)
    by_vertex = numpy.lexsort((firsts, corners[firsts]))
    firsts = firsts[by_vertex]
    attributes = {name: values[corners[firsts]] for name, values in arrays.attributes.items()}
    attributes |= {name: values[firsts] for name, values in arrays.corner_attributes.items()}
    faces = numpy.argsort(by_vertex)[numbers.reshape(-1)].reshape(arrays.faces.shape)
    vertices = arrays.vertices[corners[firsts]]
    return replace(arrays, vertices=vertices, faces=faces, attributes=attributes, corner_attributes={})


def as_fractions(colors: Any) -> Any:
    return colors / numpy.iinfo(colors.dtype).max if colors.dtype.kind in "iu" else colors


def as_bytes(colors: Any) -> Any:
    return numpy.rint(FULL_BYTE * as_fractions(colors).clip(0, 1)).astype("uint8")


def from_trimesh(mesh: Any) -> tuple[Arrays, Belongings]:
    if is_of(mesh, "trimesh", "PointCloud"):
        return Arrays(numpy.asarray(mesh.vertices), None, filled({"color": mesh.colors})), Belongings()
    of_vertices, of_faces = dict(mesh.vertex_attributes), dict(mesh.face_attributes)
    belongings = Belongings("trimesh")
    if "vertex_normals" in mesh._cache:  # As trimesh itself tells stored normals from those that it would make up.
        of_vertices["normal"] = mesh.vertex_normals
    if mesh.visual.kind == "vertex":
        of_vertices["color"] = mesh.visual.vertex_colors
    elif mesh.visual.kind == "face":
        of_faces["color"] = mesh.visual.face_colors
    elif mesh.visual.kind == "texture":
        of_vertices |= dict(mesh.visual.vertex_attributes.items())
        of_faces["material"] = mesh.visual.face_materials
        belongings.items["material"] = mesh.visual.material
    vertices, faces = numpy.asarray(mesh.vertices), numpy.asarray(mesh.faces)
    return Arrays(vertices, faces, filled(of_vertices), face_attributes=filled(of_faces)), belongings


def to_trimesh(arrays: Arrays, belongings: Belongings) -> Any:
    trimesh = importlib.import_module("trimesh")
    arrays = with_seams_split(arrays)
    of_vertices, of_faces = dict(arrays.attributes), dict(arrays.face_attributes)
    material = belongings.take_for("trimesh").get("material")
    if len(arrays.faces) == 0:
        colors = as_bytes(of_vertices.pop("color")) if "color" in of_vertices else None
        warn_of(f"a trimesh point cloud cannot hold the attribute {name!r}" for name in of_vertices)
        return trimesh.PointCloud(arrays.vertices, colors)
    mesh = trimesh.Trimesh(arrays.vertices, arrays.faces, process=False)
    if "uv" in of_vertices or material is not None:
        mesh.visual = trimesh.visual.TextureVisuals(
            uv=of_vertices.pop("uv", None), material=material, face_materials=of_faces.pop("material", None)
        )
        if "color" in of_vertices:
            mesh.visual.vertex_attributes["color"] = of_vertices.pop("color")
    elif "color" in of_vertices:
        mesh.visual.vertex_colors = as_bytes(of_vertices.pop("color"))
    elif "color" in of_faces:
        mesh.visual.face_colors = as_bytes(of_faces.pop("color"))
    if "normal" in of_vertices:
        mesh.vertex_normals = of_vertices.pop("normal")
    mesh.vertex_attributes.update(of_vertices)
    mesh.face_attributes.update(of_faces)
    return mesh


def from_open3d(mesh: Any) -> tuple[Arrays, Belongings]:
    if hasattr(mesh, "to_legacy"):
        raise TypeError("this takes the meshes of open3d.geometry; `to_legacy()` makes one of a tensor mesh")
    if is_of(mesh, "open3d", "PointCloud"):
        attributes = filled({"color": mesh.colors, "normal": mesh.normals, "covariance": mesh.covariances})
        return Arrays(numpy.asarray(mesh.points), None, attributes), Belongings()
    arrays = Arrays(
        numpy.asarray(mesh.vertices),
        numpy.asarray(mesh.triangles),
        filled({"color": mesh.vertex_colors, "normal": mesh.vertex_normals}),
        corner_attributes=filled({"uv": mesh.triangle_uvs}),
        face_attributes=filled({"material": mesh.triangle_material_ids, "normal": mesh.triangle_normals}),
    )
    return arrays, Belongings("open3d", {"texture": mesh.textures} if mesh.has_textures() else {})


def to_open3d(arrays: Arrays, belongings: Belongings) -> Any:
    open3d = importlib.import_module("open3d")
    of_corners = dict(arrays.corner_attributes)
    uvs = of_corners.pop("uv", None)
    arrays = with_seams_split(replace(arrays, corner_attributes=of_corners))
    of_vertices, of_faces = dict(arrays.attributes), dict(arrays.face_attributes)
    textures = belongings.take_for("open3d").get("texture")

    def vectors(values: Any) -> Any:
        return open3d.utility.Vector3dVector(numpy.array(values[:, :3], "float64"))

    has_faces = len(arrays.faces) != 0
    points = vectors(arrays.vertices)
    triangles = open3d.utility.Vector3iVector(numpy.array(arrays.faces, "int32"))
    mesh = open3d.geometry.TriangleMesh(points, triangles) if has_faces else open3d.geometry.PointCloud(points)
    prefix = "vertex_" if has_faces else ""
    if "color" in of_vertices:
        colors = as_fractions(of_vertices.pop("color"))
        setattr(mesh, f"{prefix}colors", vectors(colors))
        warn_of(["Open3D cannot hold the alpha of colours"] if (colors[:, 3:] != 1).any() else [])
    if "normal" in of_vertices:
        setattr(mesh, f"{prefix}normals", vectors(of_vertices.pop("normal")))
    if "covariance" in of_vertices and not has_faces:
        mesh.covariances = open3d.utility.Matrix3dVector(of_vertices.pop("covariance").reshape(-1, 3, 3))
    if uvs is None and "uv" in of_vertices and has_faces:
        uvs = of_vertices.pop("uv")[arrays.faces.reshape(-1)]
    if uvs is not None:
        mesh.triangle_uvs = open3d.utility.Vector2dVector(numpy.array(uvs[:, :2], "float64"))
    if "material" in of_faces:
        mesh.triangle_material_ids = open3d.utility.IntVector(of_faces.pop("material").astype("int32"))
    if "normal" in of_faces:
        mesh.triangle_normals = vectors(of_faces.pop("normal"))
    if textures is not None:
        mesh.textures = textures
    warn_of(f"Open3D cannot hold the attribute {name!r}" for name in [*of_vertices, *of_faces])
    return mesh


def from_pyvista(mesh: Any) -> tuple[Arrays, Belongings]:
    require(mesh.n_lines + mesh.n_strips == 0, "a PyVista mesh with lines or strips cannot be taken; keep its faces")
    polygons = mesh.GetPolys()
    has_faces = polygons.GetNumberOfCells() != 0
    require(mesh.n_verts == 0 or not (has_faces or mesh.cell_data), "a PyVista mesh with vertex cells cannot be taken")
    own_names = {
        mesh.point_data.active_normals_name: "normal",
        mesh.point_data.active_texture_coordinates_name: "uv",
        "RGB": "color",
        "RGBA": "color",
    }
    of_vertices = {own_names.get(name, name): values for name, values in mesh.point_data.items()}
    arrays = Arrays(numpy.asarray(mesh.points), None, filled(of_vertices))
    if has_faces:
        as_array = importlib.import_module("pyvista").convert_array
        arrays.faces, arrays.offsets = as_array(polygons.GetConnectivityArray()), as_array(polygons.GetOffsetsArray())
        arrays.face_attributes = filled(dict(mesh.cell_data.items()))
    return arrays, Belongings("pyvista", {"field data": dict(mesh.field_data.items())} if mesh.field_data else {})


def to_pyvista(arrays: Arrays, belongings: Belongings) -> Any:
    pyvista = importlib.import_module("pyvista")
    arrays = with_seams_split(arrays)
    cells = numpy.insert(arrays.faces.astype("int64"), arrays.offsets[:-1], numpy.diff(arrays.offsets))
    mesh = pyvista.PolyData(numpy.array(arrays.vertices), cells if len(cells) != 0 else None)
    for name, values in arrays.attributes.items():
        if name == "normal":
            mesh.point_data.active_normals = numpy.array(values)
        elif name == "uv":
            mesh.point_data.active_texture_coordinates = numpy.array(values[:, :2])
        else:
            mesh.point_data["RGBA"[: values.shape[-1]] if name == "color" else name] = numpy.array(values)
    mesh.cell_data.update(arrays.face_attributes)
    mesh.field_data.update(belongings.take_for("pyvista").get("field data", {}))
    return mesh


READERS: dict[str, tuple[Callable[[Any], tuple[Arrays, Belongings]], tuple[str, ...]]] = {
    "trimesh": (from_trimesh, ("Trimesh", "PointCloud")),
    "open3d": (from_open3d, ("TriangleMesh", "PointCloud")),
    "pyvista": (from_pyvista, ("PolyData",)),
}
REFUSED = {
    "trimesh": ("Scene", "Path"),
    "open3d": ("Geometry",),
    "pyvista": ("DataObject",),
}


def from_library(value: Any) -> tuple[Arrays, Belongings] | None:
    """None for what is no geometry of these libraries."""
    for library, (read, kinds) in READERS.items():
        if is_of(value, library, *kinds):
            return read(value)
        if is_of(value, library, *REFUSED[library]):
            raise TypeError(f"of {library}'s meshes this takes a {' or a '.join(kinds)}, not a {type(value).__name__}")
    return None
