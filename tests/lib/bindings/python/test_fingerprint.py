"""The definition of the fingerprint in docs/golden-tests.md, written a second time."""

import json
import math
import struct
import subprocess

import meshweld
import numpy as np
import pytest
from test_files import command

xxhash = pytest.importorskip("xxhash")


def number(value):
    with np.errstate(over="ignore"):
        narrowed = float(np.float32(value))
    digits = len(np.format_float_scientific(value, trim="-").lstrip("-").partition("e")[0].replace(".", ""))
    value = narrowed if float(f"{narrowed:.{digits - 1}e}") == value else value
    return struct.pack("<Q", 0x7FF8 << 48) if math.isnan(value) else struct.pack("<d", value + 0.0)


def fingerprint(vertices, faces=(), segments=(), points=()):
    corners = [b"".join(number(float(c)) for c in vertex) for vertex in vertices]
    records = [b"p" + place for place in {corners[v] for v in points}]
    for tag, elements in [(b"f", faces), (b"l", segments)]:
        for element in elements:
            ring = [corners[v] for v in element]
            records.append(tag + min(b"".join(ring[k:] + ring[:k]) for k in range(len(ring))))
    return f"mw1-{sum(map(xxhash.xxh3_128_intdigest, records)) % 2**128:032x}"


def reported(path):
    return json.loads(subprocess.check_output([command(), "info", path, "--json"]))["fingerprint"]


def test_the_sample(data):
    mesh = meshweld.load(data / "crate.obj")
    assert fingerprint(mesh.vertices, mesh.polygons[0].reshape(-1, 4)) == reported(data / "crate.obj")


def test_numbers_of_every_length_with_lines_and_points(tmp_path):
    random = np.random.default_rng(3)
    values = random.normal(size=30_000) * 10.0 ** random.integers(-9, 12, 30_000)
    values[::2] = values[::2].astype("float32")
    texts = [f"{v:.{d}g}" for v, d in zip(values, random.integers(1, 18, len(values)), strict=True)]
    texts[:6] = ["-0", "nan", "-inf", "1e300", "1e-50", "0.1"]
    rows = [texts[k : k + 3] for k in range(0, len(texts), 3)]
    vertices = [[float(text) for text in row] for row in rows]
    cloud = "".join(f"v {' '.join(row)}\n" for row in rows)
    (tmp_path / "a.obj").write_text(cloud)
    assert fingerprint(vertices, points=range(len(rows))) == reported(tmp_path / "a.obj")
    (tmp_path / "a.obj").write_text(cloud + "f 1 2 1 2 3\nl 5 4 1\np 7 7 8\n")
    assert fingerprint(vertices, [[0, 1, 0, 1, 2]], [[4, 3], [3, 0]], [6, 7]) == reported(tmp_path / "a.obj")
