from tests.loopback_web import web  # noqa: F401
from tests.scripted_claude import claude  # noqa: F401
