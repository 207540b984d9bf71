"""A browser tab on the app, with the moves that journeys share."""

import re
import time
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

expect.set_options(timeout=20_000)


def wait_until(holds, seconds=20):
    deadline = time.monotonic() + seconds
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.05)


class Tab:
    def __init__(self, context, server):
        self.page = context.new_page()
        self.server = server

    def settle(self):
        """A click takes a moment to start a rerun, and the rerun a moment to end."""
        self.page.wait_for_timeout(150)
        self.page.wait_for_selector('[data-test-script-state="notRunning"]')
        assert self.page.get_by_test_id("stException").count() == 0, self.server.output()[-1500:]

    def open(self, address=""):
        self.page.goto(address if "://" in address else f"{self.server.url}/{address}")
        self.page.wait_for_selector('[data-testid="stMain"] .cb')
        self.settle()
        return self

    def go(self, name):
        self.page.locator("nav").get_by_role("link", name=name).click()
        expect(self.page.locator("nav [aria-current]")).to_have_text(name)
        self.settle()

    def click(self, text, within='[data-testid="stMain"]'):
        self.page.locator(within).locator("a", has_text=text).first.click()
        self.settle()

    def press(self, name):
        self.page.get_by_role("button", name=name).last.click()
        self.settle()

    def key(self, key):
        self.page.evaluate("document.activeElement.blur()")
        self.page.keyboard.press(key)
        self.settle()

    def type(self, label, text):
        self.page.get_by_label(label, exact=True).fill(text)
        self.page.keyboard.press("Enter")
        self.settle()

    def choose(self, label, option):
        box = self.page.get_by_role("combobox", name=re.compile(f"{label}$"))
        box.click()
        box.fill(option)
        self.page.get_by_role("option").filter(has_text=option).first.click()
        self.settle()
        self.page.keyboard.press("Escape")

    def tick(self, label):
        self.page.get_by_text(label, exact=True).click()
        self.settle()

    def upload(self, *paths):
        is_folder, boxes = paths[0].is_dir(), self.page.locator("input[type=file]")
        adding = self.page.get_by_role("button", name="Add runs")
        expect(boxes.or_(adding).first).to_be_attached()
        if adding.count() and not boxes.count():
            self.press("Add runs")
        boxes.nth(int(is_folder)).set_input_files(paths[0] if is_folder else paths)
        expect(self.page.get_by_role("button", name=re.compile("Discard|Open the upload"))).to_be_visible()
        self.page.wait_for_load_state("networkidle")
        self.page.wait_for_timeout(700)
        self.settle()

    def add_run(self, *paths):
        self.upload(*paths)
        self.press("Keep this run")
        expect(self.page.locator(".findings")).to_be_attached()

    def download(self, name):
        if not self.page.get_by_role("button", name=name).is_visible():
            self.press("Export")
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=name).click()
        return download.value.path()

    def shows(self, text, within='[data-testid="stMain"]'):
        expect(self.page.locator(within).first).to_contain_text(text)

    def is_at_turn(self, label):
        expect(self.page.locator(".transcript .turn.selected > header b").first).to_have_text(f"turn {label}")
        expect(self.page.locator(".transcript .turn.selected > header").first).to_be_in_viewport()

    def middle_of(self, locator):
        box = locator.bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    @property
    def query(self):
        return {name: values[-1] for name, values in parse_qs(urlsplit(self.page.url).query).items()}
