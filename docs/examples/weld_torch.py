"""Turns a field into a clean, indexed, smooth-shaded mesh that never leaves the GPU."""

import itertools

import meshweld
import torch

# For each set of a tetrahedron's corners that lie inside, the edges that the surface crosses, in order around it.
CROSSED = ["", "01 02 03", "01 13 12", "02 03 13 12", "02 12 23", "01 12 23 03", "01 13 23 02", "03 13 23"]


def marching_tetrahedra(field: torch.Tensor) -> torch.Tensor:
    """The surface where a field is 0, as a soup. This is marching cubes with each cube cut into six."""
    cells = torch.cartesian_prod(*(torch.arange(size - 1, device=field.device) for size in field.shape))
    unit = torch.eye(3, dtype=torch.long, device=field.device)
    triangles = []
    for axes in itertools.permutations(range(3)):
        corners = cells[:, None] + torch.cat([0 * unit[:1], unit[list(axes)].cumsum(0)])
        values = field[corners.unbind(-1)]
        cases = ((values < 0) * 2 ** torch.arange(4, device=field.device)).sum(1)
        is_mirrored = axes not in [(0, 1, 2), (1, 2, 0), (2, 0, 1)]
        for case in range(1, 15):
            points, levels = corners[cases == case], values[cases == case]
            ring = []
            for edge in CROSSED[min(case, 15 - case)].split():
                a, b = map(int, edge)
                share = levels[:, a, None] / (levels[:, a, None] - levels[:, b, None])
                ring.append(points[:, a] + share * (points[:, b] - points[:, a]))
            if is_mirrored != (case > 7):
                ring.reverse()
            triangles += [torch.stack([ring[0], ring[k], ring[k + 1]], 1) for k in range(1, len(ring) - 1)]
    return torch.cat(triangles)


axis = torch.arange(64.0, device="cuda") - 32
distance = torch.cartesian_prod(axis, axis, axis).norm(dim=1).reshape(64, 64, 64)
soup = marching_tetrahedra(distance - 25)

mesh = meshweld.weld(soup, normals=60, topology=True)
vertices, faces, normals = mesh.vertices, mesh.faces, mesh.attributes["normal"]

assert mesh.topology is not None
outward = torch.cosine_similarity(normals, vertices - 32).min()
print(f"watertight: {mesh.topology.watertight}, outward: {bool(outward > 0.99)}, on {normals.device}")
