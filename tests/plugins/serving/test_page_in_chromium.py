import re
import shutil
import threading

import numpy as np
import pytest
import soundfile
from playwright.sync_api import expect

import phonia
from phonia_plugins.serving import explanations, limits
from report.conftest import QUIET
from voices import sustained

expect.set_options(timeout=30_000)
OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
SPY = """{
  const ask = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
  navigator.mediaDevices.getUserMedia = async (wanted) => (window.stream = await ask(wanted));
}"""


@pytest.fixture
def visit(browser, client):
    """Open the page. Afterwards, it must have asked nothing of another host, and had no error or dialog."""
    pages, strays = [], []

    def visit(server=client, browser=browser):
        page, origin = browser.new_page(), str(server.base_url)
        own = (f"{origin}/", f"blob:{origin}/", "data:")
        page.on("request", lambda request: request.url.startswith(own) or strays.append(request.url))
        page.on("console", lambda message: "Content Security" in message.text and strays.append(message.text))
        page.on("pageerror", lambda error: strays.append(error))
        page.on("dialog", lambda dialog: (strays.append(dialog.message), dialog.dismiss()))
        page.goto(origin)
        pages.append(page)
        return page

    yield visit
    for page in pages:
        page.close()
    assert strays == []


def choose(page, file, name="audio"):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("group", name=name).get_by_role("button", name="Choose file").click()
    chooser.value.set_files(file)


def test_an_upload_and_a_record_give_a_result_that_fits_a_phone_and_prints(visit, client, model, tone):
    page, ill = visit(), model.classes[0]
    choose(page, tone)
    assert page.get_by_role("button", name="Record").count() == 1  # none for the EGG
    assert page.get_by_label("<b>work").locator("option").all_inner_texts() == [
        "Unknown",
        "<i>sings",
        "talks",
    ]
    page.get_by_label("age").press_sequentially("9,9")
    page.get_by_label("<b>work").select_option("<i>sings")
    page.click("#predict")
    sent = {"audio": tone.read_bytes(), "age": (None, "9.9"), "<b>work": (None, "<i>sings")}
    answer = client.post("/predict", files=sent).json()
    expect(page.locator(".verdict")).to_have_text(answer["predicted"])
    shown = page.get_by_role("row").filter(has_text=ill).first.inner_text()
    assert float(re.search(r"([\d.]+)%", shown)[1]) == pytest.approx(
        100 * answer["probabilities"][ill], abs=0.1
    )
    assert page.locator(".notice li").all_inner_texts() == answer["cautions"] != []
    assert "Without the recording of egg." in page.inner_text("#result")
    assert "cannot flag" not in page.inner_text("#result")
    expect(page.get_by_text("HNR (dB)")).to_be_visible()
    page.wait_for_function("() => [...document.images].filter((image) => image.naturalWidth).length === 2")
    assert page.locator("b, i, u, img:not([src^='data:'])").count() == 0

    page.set_viewport_size({"width": 320, "height": 600})
    assert page.evaluate(OVERFLOW) == 0
    assert "Research use only" in page.inner_text("body")
    page.emulate_media(media="print")
    printed = page.inner_text("body")
    assert all(each in printed for each in ("Research use only", "<u>trial", tone.name, "<i>sings", ill))
    assert page.get_by_role("button").count() == 0


@pytest.mark.parametrize("reason", ["not audio", "silent"])
def test_an_unusable_file_shows_its_reason_and_no_class(visit, tmp_path, reason):
    file = tmp_path / "new.wav"
    file.write_text("Dear doctor, " * 9)
    if reason == "silent":
        soundfile.write(file, np.zeros(16_000), 16_000)
    page = visit()
    choose(page, file)
    page.click("#predict")
    expect(page.locator("#result .notice p")).to_have_text(["No prediction", f"voice: {reason}"])
    assert page.locator("table, img").count() == 0


def test_no_result_stands_beside_changed_inputs(visit, model, tone, monkeypatch):
    monkeypatch.setattr(explanations.Explanation, "draw", lambda *_: None)
    monkeypatch.setattr(explanations.Explanation, "show", lambda *_: None)
    page, result = visit(), "#result *, #explanation *"
    choose(page, tone)
    for change in (
        lambda: page.get_by_label("age").fill("40"),
        lambda: page.get_by_label("smoker").select_option("no"),
        lambda: choose(page, tone, "egg"),
        lambda: page.get_by_role("button", name="Remove").last.click(),
        lambda: page.click("#clear"),
    ):
        page.click("#predict")
        expect(page.locator(".probabilities")).to_be_visible()
        change()
        assert page.locator(result).count() == 0

    release, predict = threading.Event(), model.predict_case
    monkeypatch.setattr(model, "predict_case", lambda case: release.wait(20) and predict(case))
    choose(page, tone)
    with page.expect_event("requestfailed", lambda request: request.url.endswith("/predict")):
        page.click("#predict")
        page.get_by_label("age").fill("41")
    release.set()
    assert page.locator(result).count() == 0


def test_a_failed_explanation_leaves_the_prediction_and_an_old_model_says_that_it_cannot_flag(
    visit, serve, clinic, tone
):
    old = phonia.load(clinic / "run")
    old.spec = old.spec.model_copy(update={"cautions": ()})
    page = visit(serve(old))
    page.route("**/explain", lambda route: route.fulfill(status=502))
    choose(page, tone)
    page.click("#predict")
    expect(page.locator("#explanation")).to_contain_text("No pictures or measures")
    expect(page.locator("#result")).to_contain_text("cannot flag")
    expect(page.locator(".probabilities")).to_be_visible()


def test_the_microphone_is_recorded_untouched_and_up_to_the_limit(
    visit, serve, browser, model, tmp_path, monkeypatch
):
    played = 0.2 * (voice := sustained(3, 44_100, f0_hz=150)) / np.abs(voice).max()
    soundfile.write(tmp_path / "played.wav", played, 44_100)
    fake = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"]
    fake.append(f"--use-file-for-fake-audio-capture={tmp_path / 'played.wav'}")
    monkeypatch.setattr(limits, "MOST_SECONDS", 2)
    server, heard, predict = serve(model), tmp_path / "heard.wav", model.predict_case
    monkeypatch.setattr(
        model, "predict_case", lambda c: shutil.copy(c.recordings[0].path, heard) and predict(c)
    )
    with browser.browser_type.launch(
        executable_path=shutil.which("chromium"), args=QUIET + fake
    ) as listening:
        page = visit(server, listening)
        page.evaluate(f"() => {SPY}")
        page.get_by_role("button", name="Record").click()
        expect(page.get_by_role("timer").first).to_contain_text("s")
        assert page.is_disabled("#predict")
        settings = page.evaluate("stream.getAudioTracks()[0].getSettings()")
        assert [settings[key] for key in ("noiseSuppression", "autoGainControl", "echoCancellation")] == [
            False
        ] * 3
        page.get_by_role("button", name="Stop").click()
        expect(page.get_by_text("microphone.wav", exact=True)).to_be_visible()
        page.get_by_role("button", name="Record").click()
        expect(page.get_by_text("stopped at the limit of 2 s")).to_be_visible()
        assert not page.evaluate("stream.active")
        page.click("#predict")
        expect(page.locator(".probabilities")).to_be_visible()
        assert float(page.inner_text(".leading dd")) == pytest.approx(150, rel=0.02)
    info = soundfile.info(heard)
    assert (info.subtype, info.samplerate, info.duration) == ("PCM_24", settings["sampleRate"], 2)
    assert np.abs(soundfile.read(heard)[0]).max() == pytest.approx(0.2, rel=0.05)


def test_a_refused_microphone_is_explained(visit):
    page = visit()
    page.evaluate(
        "() => { navigator.mediaDevices.getUserMedia = () => Promise.reject({name: 'NotAllowedError'}) }"
    )
    page.get_by_role("button", name="Record").click()
    expect(page.get_by_text("not allowed to use the microphone")).to_be_visible()
    assert page.is_enabled("#predict")


def test_the_page_asks_for_the_token_and_stores_it_nowhere(visit, serve, model):
    page = visit(serve(model, "a-token-of-enough-length"))
    page.get_by_label("token").fill("wröng")
    page.keyboard.press("Enter")
    expect(page.get_by_text("That is not the token.")).to_be_visible()
    page.get_by_label("token").fill("a-token-of-enough-length")
    page.keyboard.press("Enter")
    page.get_by_label("age").fill("40")
    page.keyboard.press("Enter")
    expect(page.locator(".probabilities")).to_be_visible()
    assert page.evaluate("localStorage.length + sessionStorage.length + document.cookie.length") == 0
    assert "token" not in page.url
