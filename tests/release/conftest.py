from tests.browser.conftest import browser, serve, visit

__all__ = ["browser", "serve", "visit"]
