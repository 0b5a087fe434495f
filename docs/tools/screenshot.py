"""Take the README's screenshot of the sample notebook: python -m docs.tools.screenshot"""

import tempfile
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from tests.support.browsing import ask, messages, sidebar
from tests.support.needs import CHROMIUM_FLAGS, find_chromium
from tests.support.server import Server

TARGET = Path(__file__).parents[1] / "screenshot.png"
CHATS = (
    ("Who first showed that light has a finite speed?", "What was the weakness of the astronomical methods?"),
    ("How was the metre defined in 1983?",),
    ("How did Fizeau measure the speed of light?", "Why was his result too high?"),
)


def main() -> None:
    expect.set_options(timeout=60_000)
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=CHROMIUM_FLAGS)
        page = browser.new_page(viewport={"width": 1440, "height": 860}, device_scale_factor=1.25)
        page.goto(server.url)
        page.get_by_role("button", name="Try a sample").click()
        expect(page.get_by_text("Quoted from your sources")).to_be_visible()
        server.call("DELETE", f"/api/chat/sessions/{page.url.partition('chat=')[2]}")
        for questions in CHATS:
            sidebar(page).get_by_role("button", name="New chat").click()
            expect(messages(page)).to_have_count(0)
            for number, question in enumerate(questions, 1):
                ask(page, question)
                expect(page.get_by_role("button", name="How this was answered")).to_have_count(number)
        messages(page).nth(1).get_by_role("link", name="1").click()
        expect(page.get_by_role("img", name="with the quote highlighted")).to_be_visible()
        page.mouse.move(0, 0)
        page.wait_for_timeout(2500)
        page.screenshot(path=TARGET)


if __name__ == "__main__":
    main()
