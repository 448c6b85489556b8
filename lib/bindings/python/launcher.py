#!python
"""The `meshweld` command of a self-contained wheel, whose program lies in the package, near the libraries it needs."""

import importlib.util
import os
import sys

# Importing the package would load NumPy, which takes longer than most welds.
package = importlib.util.find_spec("meshweld")
if package is None or package.origin is None:
    sys.exit(f"meshweld: {sys.executable} does not find the package meshweld, which holds this command")
os.execv(os.path.join(os.path.dirname(package.origin), "bin", "meshweld"), sys.argv)
