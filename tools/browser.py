"""Opens a report in headless Chromium, for the tests and for the README's figure."""

import os
import shutil
import time
from pathlib import Path

from selenium.webdriver import Chrome, ChromeOptions
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.wait import WebDriverWait

LAPTOP = (1280, 800)
PHONE = (375, 740)
PATIENCE_SECONDS = 60


class Browser:
    def __init__(self, downloads: Path) -> None:
        driver = shutil.which("chromedriver")
        if driver is None:
            raise SystemExit("chromedriver is not on the PATH. Install Chromium and its driver.")
        options = ChromeOptions()
        options.add_argument("--headless")
        options.add_argument("--disable-dev-shm-usage")  # a container's is too small
        options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")  # a report needs no network
        if os.geteuid() == 0:
            options.add_argument("--no-sandbox")  # Chromium's own needs another user
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        self.downloads = downloads
        self.width = 0
        self.driver = Chrome(service=Service(driver), options=options)
        self.command("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(downloads))

    def __enter__(self) -> "Browser":
        return self

    def __exit__(self, *_: object) -> None:
        self.driver.quit()

    def command(self, name: str, **parameters: object) -> None:
        self.driver.execute_cdp_cmd(name, parameters)

    def open(self, page: Path, size: tuple[int, int] = LAPTOP, dark: bool = False) -> None:
        """Returns once every figure is drawn."""
        self.width, height = size
        self.command(
            "Emulation.setDeviceMetricsOverride",
            width=self.width,
            height=height,
            deviceScaleFactor=1,
            mobile=size == PHONE,
        )
        self.command("Emulation.setTouchEmulationEnabled", enabled=size == PHONE)
        scheme = {"name": "prefers-color-scheme", "value": "dark" if dark else "light"}
        self.command("Emulation.setEmulatedMedia", features=[scheme])
        self.driver.get(page.resolve().as_uri())

        def drawn(_: object) -> bool:
            if errors := self.console():
                raise RuntimeError(f"{page} wrote to the console: {errors}")
            return not self.find_all("#fallback, .plot:empty")

        WebDriverWait(self.driver, PATIENCE_SECONDS, poll_frequency=0.02).until(drawn)

    def console(self) -> list[str]:
        """What was logged since the last call."""
        entries = self.driver.execute("getLog", {"type": "browser"})["value"]
        return [entry["message"] for entry in entries]

    def find(self, selector: str) -> WebElement:
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def find_all(self, selector: str) -> list[WebElement]:
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def centre(self, selector: str) -> WebElement:
        """Scrolls it clear of the slider, which sticks to the top."""
        element = self.find(selector)
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
        return element

    def save_figure(self, name: str) -> str:
        """Presses the figure's own button, and returns what it saved."""
        self.centre(f'[data-figure="{name}"] .save').click()
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (saved := [f for f in self.downloads.glob("*.svg") if f.stat().st_size > 0]):
            if time.monotonic() > deadline:
                raise TimeoutError(f"the figure {name} was not saved")
            time.sleep(0.02)
        text = saved[0].read_text(encoding="utf-8")
        saved[0].unlink()
        return text
