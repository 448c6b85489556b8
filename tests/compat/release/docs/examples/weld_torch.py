"""Welds a soup that never leaves the GPU."""

import meshweld
import torch

soup = torch.randint(10, (100_000, 3, 3), device="cuda").float()
vertices, faces = meshweld.weld(soup)
print(len(vertices), "vertices on", faces.device)
