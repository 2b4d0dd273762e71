import pytest

from eaformer.synthesis import SceneGenerator


@pytest.fixture(scope="module", autouse=True)
def generator(bare_machine):
    return SceneGenerator()
