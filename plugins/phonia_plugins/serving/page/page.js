import { byId, element } from "./elements.js";
import { fieldControl, fileControl } from "./inputs.js";
import { explanationOf, refusal, resultOf } from "./results.js";

let token = ""; // kept only here, so that it goes with the page
let model;
let controls = [];
let asking = new AbortController();

async function ask(path, options = {}) {
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const response = await fetch(path, { ...options, headers }).catch(() => {
    throw new Error("The server could not be reached, or a chosen file has changed since.");
  });
  if (response.ok) return response.json();
  const { detail } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(detail ?? `The server answered ${response.status}.`), { status: response.status });
}

// Any change drops the result, and any answer that is still on its way.
function forget() {
  asking.abort();
  byId("result").replaceChildren();
  byId("explanation").replaceChildren();
  byId("print").hidden = true;
  byId("predict").disabled = controls.some((control) => control.busy?.());
  byId("status").textContent = "Give the inputs that you have, and press Predict.";
}

async function predict() {
  forget();
  const { signal } = (asking = new AbortController());
  const given = controls.filter((control) => control.value());
  if (!given.length) return;
  const body = new FormData();
  given.forEach((control) => body.append(control.name, control.value()));
  const sent = new Map(controls.map(({ name, value }) => [name, value() ?? ""]));
  const show = (id, parts, status = "") => {
    if (signal.aborted) return;
    byId(id).replaceChildren(...parts);
    byId("status").textContent = status;
  };
  byId("status").textContent = "Predicting…";
  let answer;
  try {
    if (given.reduce((sum, control) => sum + (control.value().size ?? 0), 0) > 1e6 * model.limits.mb) {
      throw new Error(`The files are larger than the limit of ${model.limits.mb} MB.`);
    }
    answer = await ask("predict", { method: "POST", body, signal });
    const coming = answer.predicted === null ? "" : "Pictures and measures are on their way…";
    show("result", resultOf(answer, model, sent), coming);
  } catch (error) {
    show("result", [refusal(error.message)]);
  }
  if (signal.aborted) return;
  byId("output-title").focus();
  if (!answer || answer.predicted === null) return;
  byId("print").hidden = false;
  try {
    show("explanation", explanationOf(await ask("explain", { method: "POST", body, signal })));
  } catch (error) {
    show("explanation", [element("p", { className: "quiet" }, `No pictures or measures. ${error.message}`)]);
  }
}

function clear() {
  controls.forEach((control) => control.clear());
  forget();
}

async function open() {
  try {
    model = await ask("model");
  } catch (error) {
    byId("unlock").hidden = error.status !== 401;
    if (error.status !== 401) byId("error").textContent = error.message;
    else if (token) byId("unlock-error").textContent = "That is not the token.";
    return byId("token").focus();
  }
  const files = model.files.map((each) => fileControl(each, model.limits.seconds, forget));
  const fields = model.fields.map((each) => fieldControl(each, forget));
  controls = [...files, ...fields];
  document.title = `${model.name} (phonia, research use only)`;
  byId("name").textContent = model.name;
  byId("about").textContent = `A phonia model of ${model.classes.join(", ")}`;
  byId("limits").textContent =
    (controls.length > 1 ? "Any may be left out. " : "") +
    (files.length ? `Up to ${model.limits.seconds} s a recording, and ${model.limits.mb} MB in all.` : "");
  byId("files").replaceChildren(...files.map((control) => control.node));
  byId("fields").replaceChildren(...fields.map((control) => control.node));
  const unread = model.fields.filter((each) => each.only_flagged).map((each) => each.name);
  byId("unread").textContent = unread.length
    ? `The prediction does not use ${unread.join(" or ")}, but a value unlike the training data is flagged.`
    : "";
  byId("record").hidden = !fields.length;
  byId("unlock").hidden = true;
  byId("inputs").hidden = byId("output").hidden = false;
  clear();
}

byId("unlock").onsubmit = (event) => {
  event.preventDefault();
  token = byId("token").value.trim().replace(/[^ -~]/g, "?"); // a header holds nothing else
  byId("token").value = "";
  open();
};
byId("inputs").onsubmit = (event) => {
  event.preventDefault();
  predict();
};
byId("clear").onclick = clear;
byId("print").onclick = () => print();
open();
