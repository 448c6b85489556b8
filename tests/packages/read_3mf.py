"""read_3mf.py FOLDER: reads each 3MF that meshweld has made there with the 3MF Consortium's lib3mf, in strict mode."""

import sys
import zipfile
from pathlib import Path

import lib3mf

FIXED_DATE = (2000, 1, 1, 12, 0, 0)


def is_made_by_meshweld(path: Path) -> bool:
    """The tests' own packages are damaged on purpose, or have only the parts that meshweld reads."""
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return all(entry.date_time == FIXED_DATE for entry in archive.infolist())


def complaint_about(path: Path) -> str | None:
    model = lib3mf.get_wrapper().CreateModel()
    reader = model.QueryReader("3mf")
    reader.SetStrictModeActive(True)
    try:
        reader.ReadFromFile(str(path))
    except lib3mf.ELib3MFException as error:
        return str(error)
    return None


def main() -> None:
    paths = [path for path in sorted(Path(sys.argv[1]).glob("*.3mf")) if is_made_by_meshweld(path)]
    complaints = [f"{path}: {complaint}" for path in paths if (complaint := complaint_about(path))]
    print(*complaints, f"lib3mf has read {len(paths) - len(complaints)} of {len(paths)} files", sep="\n")
    sys.exit(1 if complaints or not paths else 0)


if __name__ == "__main__":
    main()
