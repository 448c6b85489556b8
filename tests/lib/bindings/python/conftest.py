"""Each test that takes `kind` runs on every array library that is there."""

import importlib
import os
from pathlib import Path

import numpy as np
import pytest


class Kind:
    def __init__(self, make, back, array_type):
        self.make, self.back, self.array_type = make, back, array_type

    def __call__(self, values, dtype=None):
        return self.make(np.array(values, dtype))

    def list(self, array):
        assert isinstance(array, self.array_type)
        return self.back(array).tolist()


def library(name, on_gpu):
    """Skips without it, or fails if a GPU is required."""
    try:
        module = importlib.import_module(name)
        if on_gpu and not module.cuda.is_available():
            raise ImportError("it finds no GPU")
    except ImportError as error:
        (pytest.fail if os.environ.get("MESHWELD_REQUIRE_GPU") == "1" else pytest.skip)(f"{name}: {error}")
    return module


@pytest.fixture
def torch_gpu():
    return library("torch", True)


@pytest.fixture
def torch_cpu():
    return library("torch", False)


@pytest.fixture
def cupy():
    return library("cupy", True)


@pytest.fixture(params=["numpy", "torch-cpu", "torch-cuda", "cupy"])
def kind(request):
    name, _, device = request.param.partition("-")
    module = library(name, name == "cupy" or device == "cuda")
    if name == "torch":
        return Kind(lambda a: module.from_numpy(a).to(device), lambda a: a.cpu().numpy(), module.Tensor)
    return Kind(module.asarray, lambda a: a.get() if name == "cupy" else a, module.ndarray)


@pytest.fixture
def data():
    return Path(__file__).parents[4] / "data"
