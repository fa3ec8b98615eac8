"""The zip that Gradescope builds an autograder from."""

import json
import secrets
import zipfile
from pathlib import Path

from autograder.authoring.release import library_files, runtime_needs
from autograder.paths import ROOT, choose_notebooks, master_paths

_HERE = Path(__file__).parent
_PACKAGES = _HERE.parents[1]
SETTINGS = "autograder/gradescope/settings.json"


def write_bundle(notebook: str, out: Path | None = None) -> Path:
    """The zip has a secret of its own, so everyone graded by it meets the same unseen data."""
    (master,) = choose_notebooks([notebook], master_paths().values())
    out = out or Path(f"gradescope-{master.stem}.zip")
    code = [
        path
        for path in _HERE.parent.rglob("*.py")
        if "bundled" not in path.relative_to(_PACKAGES).parts
    ]
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path in [*code, *library_files([master.stem])]:
            archive.write(path, path.relative_to(_PACKAGES))
        archive.write(master, f"autograder/bundled/notebooks/{master.name}")
        archive.write(ROOT / "constraints.txt", "constraints.txt")
        archive.writestr("requirements.txt", "\n".join(runtime_needs()) + "\n")
        archive.writestr(SETTINGS, json.dumps({"secret": secrets.token_hex(32)}))
        for name in ("setup.sh", "run_autograder"):
            script = zipfile.ZipInfo(name)
            script.create_system, script.external_attr = 3, 0o100755 << 16  # executable, on Unix
            archive.writestr(script, (_HERE / name).read_text(encoding="utf-8"))
    return out
