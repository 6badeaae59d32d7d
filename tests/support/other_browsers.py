"""The system's Firefox and WebKit, driven over WebDriver, and a participant's steps in them."""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager

import pytest
from selenium import webdriver
from selenium.common.exceptions import JavascriptException
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

from tests.support.needs import IN_CI

# Every driver is named below, so Selenium has no cause to fetch one. This makes sure.
os.environ |= {"SE_OFFLINE": "true", "SE_AVOID_STATS": "true"}

WIDTH, HEIGHT = 1280, 1000
PATIENCE_SECONDS = 60


def _program(*names):
    if path := next(filter(None, map(shutil.which, names)), None):
        return path
    stop = pytest.fail if IN_CI else pytest.skip
    return stop(f"{names[0]} is not installed")


def _at_home_in(folder):
    """An environment in which a browser keeps its files in `folder`."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "WAYLAND_"))}
    return kept | {"HOME": str(folder), "DBUS_SESSION_BUS_ADDRESS": "disabled:", "NO_AT_BRIDGE": "1"}


@contextmanager
def firefox(folder):
    options = webdriver.FirefoxOptions()
    options.binary_location = _program("firefox-esr", "firefox")
    options.add_argument("-headless")
    service = webdriver.FirefoxService(_program("geckodriver"), env=_at_home_in(folder))
    # Whatever is not for loopback goes to a proxy that accepts nothing.
    with socket.socket() as closed_proxy:
        closed_proxy.bind(("127.0.0.1", 0))
        host, port = closed_proxy.getsockname()
        preferences = {
            "network.proxy.type": 1,
            "network.proxy.http": host,
            "network.proxy.http_port": port,
            "network.proxy.ssl": host,
            "network.proxy.ssl_port": port,
            "network.proxy.failover_direct": False,
            "network.proxy.allow_bypass": False,
            "network.dns.disabled": True,
            "network.captive-portal-service.enabled": False,
            "network.connectivity-service.enabled": False,
        }
        for name, value in preferences.items():
            options.set_preference(name, value)
        with webdriver.Firefox(options, service) as driver:
            yield driver


@contextmanager
def webkit(folder):
    """WebKitGTK's MiniBrowser, which has no background services. It needs a display."""
    program = _program("WebKitWebDriver")
    with _virtual_display() as display:
        environment = _at_home_in(folder) | {"DISPLAY": display, "WEBKIT_DISABLE_COMPOSITING_MODE": "1"}
        service = webdriver.WebKitGTKService(program, env=environment)
        with webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service) as driver:
            yield driver


@contextmanager
def _virtual_display():
    # Xvfb picks a free number, and prints it when it is ready.
    options = ["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", f"{WIDTH}x{HEIGHT}x24"]
    with subprocess.Popen([_program("Xvfb"), *options], stdout=subprocess.PIPE, text=True) as server:
        try:
            yield f":{int(server.stdout.readline())}"
        finally:
            server.terminate()


class Tab:
    """What a participant does and sees. Clicks and keys are the browser's own, not a script's events."""

    def __init__(self, driver):
        self.driver = driver

    def open(self, link):
        self.driver.get(link)

    def reload(self):
        self.driver.refresh()

    def find(self, selector):
        """Waits until it is there."""
        return self._wait_for(lambda: self.driver.find_element(By.CSS_SELECTOR, selector), selector)

    def text(self, selector):
        return " ".join(self.find(selector).text.split())

    def click(self, selector):
        """Waits until it is enabled, as a page's buttons are once its pictures and styles have come."""
        self.find(f"{selector}:not(:disabled)").click()

    def press(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()

    def trial_position(self, after=-1):
        """Wait for a trial later than `after` to be painted. None once the trials are over."""
        painted = f"#trials.ready:not([aria-busy]):not([data-position='{after}'])"
        position = self.find(f"{painted}, .sheet-end").get_dom_attribute("data-position")
        return None if position is None else int(position)

    def trial_html(self):
        return self.find("#trial").get_property("innerHTML")

    def write_comment(self, comment):
        self.click("#comment-label")
        self.find("#comment").send_keys(comment)

    def answer_by_mouse(self, answer):
        """Returns the next position."""
        position = self.trial_position()
        for name, value in answer.items():
            self.click(f"#trial input[name='{name}'][value='{value}']")
        self.click("#trials button")
        return self.trial_position(after=position)

    def answer_by_keys(self, answer):
        """Returns the next position."""
        position = self.trial_position()
        for name, value in answer.items():
            options = self.driver.find_elements(By.CSS_SELECTOR, f"#trial input[name='{name}']")
            values = [option.get_dom_attribute("value") for option in options]
            self.press(str(values.index(value) + 1))
        self.press(Keys.ENTER)
        return self.trial_position(after=position)

    def _wait_for(self, condition, what):
        # A page that is being replaced may fail a look-up.
        wait = WebDriverWait(self.driver, PATIENCE_SECONDS, 0.05, ignored_exceptions=[JavascriptException])
        return wait.until(lambda _: condition(), f"gave up waiting for {what}")
