import pytest

from mmseg_eaformer.synthesis import SceneGenerator, fonts


@pytest.fixture(scope="module", autouse=True)
def bare_machine(tmp_path_factory):
    """No fonts but matplotlib's, and no cache from an earlier run."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "font-cache"))
        patch.setattr(fonts, "SYSTEM_FOLDERS", ())
        yield


@pytest.fixture(scope="module")
def generator(bare_machine):
    return SceneGenerator()
