// An answer and its explanation, as elements.
import { element, pairs, table } from "./elements.js";

const LEADING_MEASURES = 5;
const paragraph = (className, ...content) => element("p", { className }, ...content);
const section = (title, ...content) => element("section", {}, element("h3", {}, title), ...content);
const figures = (value) => String(Number(value.toPrecision(3)));
// A model is never certain.
const percent = (p) => (p > 0.999 ? "> 99.9%" : p < 0.001 ? "< 0.1%" : `${(100 * p).toFixed(1)}%`);

// `given` maps each input's name to its file or text, or to "".
export function resultOf(answer, model, given) {
  const told = answer.predicted !== null;
  const absent = model.files.map(({ name }) => name).filter((name) => !given.get(name));
  const parts = told ? prediction(answer, model, absent) : [refusal(answer.reason)];
  const listed = [...given].map(([name, value]) => [name, value.name ?? (value || "not given")]);
  const time = new Date().toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  const inputs = section("Inputs", pairs("listed", [...listed, ["Answered", time]]));
  inputs.className = "on-paper";
  return [...parts, inputs].filter(Boolean);
}

export function refusal(reason) {
  const verdict = paragraph("verdict", "No prediction");
  return element("div", { className: "notice stop" }, verdict, paragraph("", reason));
}

function prediction(answer, model, absent) {
  const numbers = answer.numbers && model.classes.map((name) => `${name} ${figures(answer.numbers[name])}`);
  const cautions = answer.cautions.map((caution) => element("li", {}, caution));
  const notice = (title, content) => element("div", { className: "notice" }, element("strong", {}, title), content);
  return [
    paragraph("quiet caption", "The model predicts"),
    paragraph("verdict", numbers?.join("; ") ?? answer.predicted),
    absent.length && paragraph("", `Without the recording of ${absent.join(", ")}.`),
    cautions.length && notice("Unlike the training data, so trust it less", element("ul", {}, ...cautions)),
    answer.reason && notice("Not used", paragraph("", answer.reason)),
    ...(Object.keys(answer.probabilities).length ? probabilities(answer) : []),
    !model.flags && paragraph("quiet", "This model cannot flag input that is unlike its training data."),
    answer.events && events(answer.events),
  ];
}

function probabilities({ probabilities, predicted, diagnoses }) {
  const ranked = Object.entries(probabilities).sort((one, other) => other[1] - one[1]);
  const rows = ranked.map(([name, p]) => {
    const chosen = (diagnoses ?? [predicted]).includes(name);
    const bar = element("div", { className: chosen ? "bar chosen" : "bar" });
    bar.style.width = `${100 * p}%`;
    const track = element("div", { className: "track" }, bar);
    return [chosen ? element("strong", {}, name) : name, element("div", { className: "share" }, track, percent(p))];
  });
  const shown = table([diagnoses ? "Diagnosis" : "Class", "Probability"], rows, [1]);
  shown.className = "probabilities";
  const remark = diagnoses
    ? "Each diagnosis has its own probability, and its own threshold."
    : ranked[0][0] !== predicted &&
      "The class is not the most probable one. Probabilities allow for how rare a class was in training," +
        " while the class serves the model's aim, such as finding rare classes as often as common ones.";
  return [shown, remark && paragraph("quiet", remark)];
}

function events(found) {
  const rows = found.map((e) => [e.label, e.start.toFixed(2), e.end.toFixed(2), percent(e.probability)]);
  const header = ["Event", "From (s)", "To (s)", "Probability"];
  return section("Events", rows.length ? table(header, rows, [1, 2, 3]) : paragraph("", "None was found."));
}

export function explanationOf({ pictures, effects, measures, notes, predicted }) {
  const signed = (effect) => `${effect < 0 ? "−" : "+"}${Math.abs(100 * effect).toFixed(1)}`;
  const felt = effects.filter(({ effect }) => Math.abs(effect) >= 0.0005);
  const rows = felt.map(({ branch, input, effect }) => [`${branch}: ${input}`, signed(effect)]);
  const meaning =
    `How much each raises the probability of ${predicted}, against the same case without it.` +
    " It describes the model, and is no clinical finding.";
  return [
    ...pictures.map(picture),
    ...measures.map(measured),
    rows.length &&
      section("Effects", table(["Input", "Percentage points"], rows, [1]), paragraph("quiet", meaning)),
    ...notes.map((note) => paragraph("quiet", note)),
  ].filter(Boolean);
}

function picture({ title, image, caption }) {
  const shown = element("img", { src: image, alt: title });
  return section(title, element("figure", {}, shown, element("figcaption", { className: "quiet" }, caption)));
}

function measured({ recording, values, reason }) {
  const entries = values.map(({ title, text }) => [title, text]);
  return section(
    recording === "audio" ? "Voice measures" : `Voice measures of ${recording}`,
    pairs("leading", entries.slice(0, LEADING_MEASURES)),
    pairs("listed", entries.slice(LEADING_MEASURES)),
    paragraph("quiet", "Taken on the whole recording. Jitter and shimmer are meant for a sustained vowel."),
    reason && paragraph("quiet", `Not measured: ${reason}.`),
  );
}
