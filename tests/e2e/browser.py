"""Debian's headless Chromium, driven as a person would: by labels, words and keys."""

import os

from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

LAPTOP = (1280, 800)
PHONE = (390, 844)


class Browser:
    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location = "/usr/bin/chromium"
        for flag in (
            "--headless=new",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-dev-shm-usage",
            "--hide-scrollbars",
            "--no-proxy-server",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ):
            options.add_argument(flag)
        if os.geteuid() == 0:
            options.add_argument("--no-sandbox")
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        self.driver = webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options)
        self.resize(*LAPTOP)

    def reset(self):
        self.driver.get("about:blank")
        self.driver.execute_cdp_cmd("Network.clearBrowserCookies", {})
        self.resize(*LAPTOP)

    def resize(self, width, height):
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def until(self, holds, what):
        wait = WebDriverWait(self.driver, 15, 0.02, [StaleElementReferenceException])
        try:
            return wait.until(lambda _: holds(), what)
        except Exception:
            print(self.texts("body")[0])
            raise

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((one) => one.innerText)"
        return self.driver.execute_script(script, selector)

    def find(self, selector, text=""):
        """Waits for an element that is shown and has this text."""
        script = """return [...document.querySelectorAll(arguments[0])].find(
            (one) => one.checkVisibility() && one.innerText.includes(arguments[1]))"""
        return self.until(
            lambda: self.driver.execute_script(script, selector, text), f"{selector} with {text!r}"
        )

    def gone(self, selector):
        self.until(lambda: not self.all(selector), f"no {selector}")

    def click(self, text, within="body"):
        self.find(f"{within} :is(a, button, summary)", text).click()

    def fill(self, label, value):
        control = self.find("label", label).find_element(By.CSS_SELECTOR, "[name]")
        if control.tag_name == "select":
            Select(control).select_by_visible_text(value)
        else:
            control.clear()
            control.send_keys(value)

    def press(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()

    def scrolls_sideways(self):
        return self.driver.execute_script(
            "return document.documentElement.scrollWidth > document.documentElement.clientWidth"
        )

    def errors(self):
        """Since the last call. The API's refusals are answers, which Chromium logs too."""
        return [
            entry["message"]
            for entry in self.driver.get_log("browser")
            if entry["level"] == "SEVERE"
            and not (entry["source"] == "network" and is_refusal(entry["message"]))
        ]


def is_refusal(message):
    return "/api/" in message and any(f"status of {code}" in message for code in (401, 404, 409))
