"""A game's project: where its top is, and what its `pyproject.toml` says."""

from pathlib import Path

from pydantic import AliasPath, BaseModel, ConfigDict, Field

from mini_ecs._files import Place, read_table, validate

GROUP = "mini_ecs.games"
_WHEEL = ("tool", "hatch", "build", "targets", "wheel")


class PyProject(BaseModel):
    """A project's name, version, games, requirements and layout."""

    model_config = ConfigDict(defer_build=True)

    name: str = Field("", validation_alias=AliasPath("project", "name"))
    version: str = Field("", validation_alias=AliasPath("project", "version"))
    python: str = Field("", validation_alias=AliasPath("project", "requires-python"))
    dependencies: list[str] = Field([], validation_alias=AliasPath("project", "dependencies"))
    games: dict[str, str] = Field({}, validation_alias=AliasPath("project", "entry-points", GROUP))
    packages: list[str] = Field([], validation_alias=AliasPath(*_WHEEL, "packages"))
    force_include: dict[str, str] = Field({}, validation_alias=AliasPath(*_WHEEL, "force-include"))
    include: list[str] = Field([], validation_alias=AliasPath("tool", "mini-ecs", "include"))

    def import_folders(self, folder: Path) -> list[Path]:
        """Return the folders that the project's packages and modules may be in."""
        listed = [(folder / package).parent for package in self.packages]
        return [each for each in dict.fromkeys([*listed, folder / "src", folder]) if each.is_dir()]


def read_pyproject(folder: Path) -> PyProject:
    """Read a folder's `pyproject.toml`. If it has none, every field is empty."""
    path = folder / "pyproject.toml"
    return validate(PyProject, read_table(path) if path.exists() else {}, Place(path))


def import_folder(folder: Path) -> Path:
    """Return the nearest folder, from this one up, that is not a package."""
    return next((f for f in (folder, *folder.parents) if not (f / "__init__.py").exists()), folder)


def project_folder(folder: Path) -> Path:
    """Return the top of the project, from its top, its `src` or one of its packages."""
    root = import_folder(folder)
    top = next((f for f in (root, *root.parents) if (f / "pyproject.toml").exists()), root.parent)
    return top if root in read_pyproject(top).import_folders(top) else root
