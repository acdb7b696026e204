import pytest


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """Keeps the tables of the tests' grammars out of the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TREE_SITTER_LIBDIR", str(tmp_path_factory.mktemp("cache")))
        yield
