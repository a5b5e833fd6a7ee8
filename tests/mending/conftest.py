from tests.loopback_web import web  # noqa: F401
