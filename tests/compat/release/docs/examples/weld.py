"""Welds arrays, and then the file part.stl."""

import meshweld
import numpy as np

points = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 0, 0], [1, 1, 0], [0, 1, 1e-7]])
vertices, faces = meshweld.weld(points, [[0, 1, 2], [3, 4, 5]], tolerance=1e-6)
print(faces.tolist())  # [[0, 1, 2], [1, 3, 2]]
print(meshweld.bounds(vertices).max)  # (1.0, 1.0, 0.0)

mesh = meshweld.load("part.stl")
meshweld.save("closed.ply", mesh.weld(tolerance="auto"))
