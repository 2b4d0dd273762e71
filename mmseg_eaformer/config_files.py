"""Where the shipped configs are."""

from pathlib import Path

from eaformer.errors import InputError

_PACKAGE = Path(__file__).parent
# A wheel holds them inside the package, a checkout beside it.
CONFIG_DIR = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "configs"


def config_path(name: str) -> str:
    """The file of a shipped config, such as ``eaformer_textseg`` or ``ablations/lambda_5``."""
    path = CONFIG_DIR / f"{name.removesuffix('.py')}.py"
    if not path.is_file():
        files = sorted([*CONFIG_DIR.glob("*.py"), *CONFIG_DIR.glob("[!_]*/*.py")])
        known = ", ".join(file.relative_to(CONFIG_DIR).with_suffix("").as_posix() for file in files)
        raise InputError(f"There is no config named {name!r}. Choose one of: {known}")
    return str(path)
