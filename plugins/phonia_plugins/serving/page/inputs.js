// The controls. Each has a `name`, a `node` to show, a `value()` to send, and `clear()`.
import { element } from "./elements.js";
import { record } from "./recorder.js";

const MOST_SUFFIXES = 5;
const MICROPHONE_FAULTS = {
  NotAllowedError: "The browser was not allowed to use the microphone.",
  NotFoundError: "No microphone was found.",
};

export function fileControl({ name, suffixes, sound }, seconds, changed) {
  let file = null;
  let recording = null;
  const endings = suffixes.slice(0, MOST_SUFFIXES).join(", ") + (suffixes[MOST_SUFFIXES] ? " and more" : "");
  const picker = element("input", { type: "file", hidden: true });
  const button = (text, onclick) => element("button", { type: "button", onclick }, text);
  const choose = button("Choose file", () => picker.click());
  const microphone = button("Record", () => (recording ? recording.abort() : listen()));
  const remove = button("Remove", () => (hold(null), choose.focus()));
  const state = element("p", { className: "state", role: "status" });
  const level = element("meter", { hidden: true, min: -60, max: 0, high: -1, optimum: -20, ariaLabel: "Level" });
  const clock = element("span", { className: "quiet", role: "timer" });
  const player = element("audio", { controls: true, ariaLabel: `Play ${name}` });
  player.onloadedmetadata = () => (player.hidden = false);

  function hold(given, ...remarks) {
    file = given;
    picker.value = "";
    state.textContent = [file?.name, ...remarks].filter(Boolean).join(". ") || `None given (${endings})`;
    state.classList.toggle("quiet", !file && !remarks.length);
    remove.hidden = !file;
    player.hidden = true;
    URL.revokeObjectURL(player.src);
    player.removeAttribute("src");
    if (file && sound) player.src = URL.createObjectURL(file);
    player.load();
    changed();
  }

  function show(session) {
    recording = session;
    microphone.textContent = session ? "Stop" : "Record";
    microphone.classList.toggle("live", Boolean(session));
    level.hidden = !session;
    choose.disabled = Boolean(session);
    clock.textContent = "";
  }

  async function listen() {
    if (!navigator.mediaDevices) return hold(file, "A browser records only over HTTPS, or at localhost.");
    const [session, earlier] = [new AbortController(), file];
    show(session);
    hold(null, "Recording");
    const outcome = await record(seconds, session.signal, (time, peak) => {
      if (recording !== session) return;
      level.value = Math.max(20 * Math.log10(peak), level.value - 0.1, -60);
      clock.textContent = `${time.toFixed(1)} s`;
    }).then(
      ({ file, warnings }) => [file, warnings.join(" ")],
      (error) => [earlier, MICROPHONE_FAULTS[error.name] ?? "The microphone could not be used."],
    );
    if (recording !== session) return; // cleared meanwhile
    show(null);
    hold(...outcome);
  }

  function clear() {
    recording?.abort();
    show(null);
    hold(null);
  }

  picker.onchange = () => picker.files.length && hold(picker.files[0]);
  const buttons = element("div", { className: "buttons" }, choose, sound && microphone, remove, level, clock);
  const node = element("fieldset", { className: "file" }, element("legend", {}, name), buttons, state, player);
  node.append(picker);
  node.ondragover = (event) => event.preventDefault();
  node.ondrop = (event) => {
    event.preventDefault();
    if (!recording && event.dataTransfer.files.length) hold(event.dataTransfer.files[0]);
  };
  return { name, node, clear, value: () => file, busy: () => Boolean(recording) };
}

export function fieldControl({ name, choices, is_number }, changed) {
  const option = (value, text = value) => element("option", { value }, text);
  const control = choices
    ? element("select", {}, option("", "Unknown"), ...choices.map((choice) => option(choice)))
    // Not type=number, which reads 4,5 as 45.
    : element("input", { placeholder: "Unknown", ...(is_number && { inputMode: "decimal" }) });
  control.oninput = changed;
  const node = element("label", {}, element("span", {}, name === "age" ? "age (years)" : name), control);
  return { name, node, clear: () => (control.value = ""), value: () => control.value };
}
