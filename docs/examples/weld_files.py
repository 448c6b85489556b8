"""Welds part.stl, model.glb and the files in the folder assets, repairs broken.stl, and checks a result."""

import meshweld
import numpy as np

report = meshweld.weld_file("part.stl", "closed.ply", tolerance="auto")
print(report.vertices.after, meshweld.topology("closed.ply").watertight)  # 144 True
print(meshweld.weld_batch("assets", check=True).files_changed)

document = meshweld.Document.open("model.glb")
for piece in document.meshes:
    piece.vertices *= 2
document.weld(normal_angle=30)
document.save("larger.glb")

solid = meshweld.repair(meshweld.load("broken.stl"))
print(meshweld.topology(solid).solid)  # True

mesh = meshweld.load("closed.ply")
mesh.attributes["height"] = np.abs(mesh.vertices[:, 2])

assert meshweld.diff("part.stl", "closed.ply", tolerance=report.tolerance)
