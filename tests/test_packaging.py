import re
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_wheel_names_every_package():
    listed = re.search(
        r"^packages = \[(.*?)\]", (ROOT / "pyproject.toml").read_text(), re.MULTILINE | re.DOTALL
    )
    found = {".".join(path.parent.relative_to(ROOT).parts) for path in ROOT.glob("*eaformer/**/__init__.py")}
    assert set(re.findall(r'"(.*)"', listed[1])) == found | {"mmseg_eaformer.configs"}
