import zipfile

from hatchling.builders.wheel import WheelBuilder

from tests.support.commands import ROOT


def files_in(folder):
    found = (path for path in (ROOT / folder).rglob("*") if "__pycache__" not in path.parts)
    return {path.relative_to(ROOT).as_posix() for path in found if path.is_file()}


def test_the_wheel_holds_the_package_its_data_and_the_migrations(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert "transformd/migrations/env.py" in held
    assert held == files_in("transformd") | {
        f"transformd/{name}" for name in files_in("migrations")
    }
