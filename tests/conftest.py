import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def _private_folders(tmp_path_factory):
    """Keep the tests away from the user's cache and data."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KERASNER_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("KERASNER_DATA", raising=False)
        yield
