from tests.running import watch  # noqa: F401
