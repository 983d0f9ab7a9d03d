"""The real server, over HTTP and in Chromium by keyboard alone."""

import subprocess
from http.client import HTTPConnection
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect
from readers_page import ReadersPage, audit
from served import MARKUP, Reader

from labelcurve.core.errors import UserError
from labelcurve.server.address import Address
from labelcurve.server.files import LARGEST_UPLOAD
from labelcurve.server.links import Links
from labelcurve.server.owner_actions import OwnerActions


def test_no_text_without_a_valid_secret(readers, study):
    owner, reader = readers
    assert owner.next()["report"]
    for secret in ({}, {"Authorization": "Bearer wrong"}):
        for action in ("next", "home", "overview", "open", "mine", "found"):
            response = httpx.post(f"{owner.origin}/api/{action}", json={}, headers=secret)
            assert response.status_code == 401
    for route in ("/upload", *(f"/api/{action}" for action in OwnerActions.NAMES)):
        assert reader.http.post(route, json={}).status_code == 403
    assert owner.http.get("/files/wrong/results").status_code == 404
    links = Links(study)
    links.grant("EF")
    third = Reader(f"{owner.origin}/#{links.all()[-1].secret}")
    assert third.call("home")["reader"] == "EF"
    links.revoke("ef")
    assert third.http.post("/api/home", json={}).status_code == 401


def test_host_origin_and_bodies_are_checked_and_nothing_is_cached(readers):
    http = readers[0].http
    for header in (
        {"Host": "other.invalid"},
        {"Origin": "http://other.invalid"},
        {"Origin": "null"},
    ):
        assert http.post("/api/next", json={}, headers=header).status_code == 403
    assert http.post("/api/answer", json={"seconds": -1}).status_code == 400
    assert http.post("/api/flag", json={"text": "x" * 300_000}).status_code == 413
    for response in (http.get("/"), http.post("/api/next", json={})):
        assert response.headers["cache-control"] == "no-store"
        assert response.headers["content-security-policy"].startswith("default-src 'none'")


def test_an_upload_past_the_limit_is_refused_before_it_is_sent(readers, study):
    owner = readers[0]
    connection = HTTPConnection(owner.origin.removeprefix("http://"), timeout=20)
    headers = {"Authorization": owner.http.headers["authorization"]}
    connection.request("POST", "/upload", headers=headers | {"Content-Length": LARGEST_UPLOAD + 1})
    assert connection.getresponse().status == 413
    connection.close()
    assert not list(study.glob(".labelcurve/serve/uploads/*"))


@pytest.mark.parametrize(
    "options",
    [
        {"host": "0.0.0.0"},
        {"host": "0.0.0.0", "url": "https://labels.invalid"},
        {"url": "http://labels.invalid"},
        {"url": "https://labels.invalid/path"},
        {"certificate": Path("certificate.pem")},
    ],
)
def test_another_address_needs_encryption(options):
    with pytest.raises(UserError):
        Address(**options)


def test_a_proxy_is_the_only_origin():
    assert Address(url="https://Labels.invalid:443/").origins(1) == ["https://labels.invalid"]


def tab_to(page, selector):
    expect(page.locator(selector)).to_be_visible()
    for _ in range(80):
        if page.locator(f"{selector}:focus").count():
            return
        page.keyboard.press("Tab")
    pytest.fail(f"Tab does not reach {selector}")


def test_the_owner_trains_and_starts_a_batch_by_keyboard(readers, study, page):
    screen = ReadersPage(page, study, "training")
    readers[1].next()  # the study is not trained and scored while a reader has a report
    page.goto(readers[0].link)
    tab_to(page, "#label-training")
    assert "#" not in page.url
    audit(page)
    page.keyboard.press("Enter")
    expect(page.locator("#text")).to_contain_text(MARKUP)
    screen.press("n", "f")
    page.keyboard.type("Ask about Zebediah\n")
    screen.press("s", "/")
    page.keyboard.type("rib fracture\n")
    expect(page.locator("#notice")).to_contain_text("next for you")
    screen.press("n", "j")
    expect(page.locator("#text")).to_contain_text("rib fracture", ignore_case=True)
    expect(page.locator("mark.visited")).to_be_in_viewport()
    expect(page.locator("#jump")).to_be_visible()
    expect(page.locator("#legend")).to_contain_text("Yellow")
    expect(page.locator("#progress")).to_contain_text("You have labelled 2")
    expect(page.locator("#progress")).not_to_contain_text("left")
    audit(page)

    screen.press("o")
    expect(page.locator("#flags")).to_contain_text("Ask about Zebediah")
    tab_to(page, "#other-batch summary")
    page.keyboard.press("Enter")
    tab_to(page, "#purpose")
    page.keyboard.type("Test")
    tab_to(page, "#count")
    page.keyboard.type("2\n")
    expect(page.locator("#legend")).to_contain_text("blind", timeout=120_000)
    expect(page.locator("mark, #jump:visible")).to_have_count(0)
    status = ["git", "status", "--porcelain", "--untracked-files=all"]
    for line in subprocess.check_output(status, cwd=study, text=True).splitlines():
        assert b"Zebediah" not in (study / line[3:]).read_bytes()
