// What happens during a trial. No keystroke is recorded, and nothing of a text but its length.

import { post } from "./network.js";

const SENDING_PAUSE_MS = 1000;
const LONGEST_TEXT = 500;
// A request that may outlive its page can carry 64 kB.
const MOST_IN_A_REQUEST = 15;
// For one load of one screen. An own display has an allowance of its own, so that it crowds nothing out.
const MOST_EVENTS = { display: 200, other: 100 };

const storable = (value) => {
  const text = String(value).slice(0, LONGEST_TEXT);
  return text.toWellFormed?.() ?? text.replace(/\p{Surrogate}/gu, "");
};

// An event is kept until the server has acknowledged it, and whatever is left goes along with the answer.
export class EventLog {
  // Without an address, the study records no events.
  constructor(address, { shownMs, onChange }) {
    const visit = crypto.getRandomValues(new Uint32Array(2)).join("-");
    Object.assign(this, { address, shownMs, onChange, visit, made: 0, position: null, unsent: [], timer: null });
  }

  begin(position, unsent = []) {
    Object.assign(this, { position, unsent, counts: { display: 0, other: 0 }, hasFailed: false });
    for (const { kind } of unsent) this.counts[kind === "display" ? kind : "other"] += 1;
    this.sendSoon();
  }

  // Returns the events that must go along with the answer, and takes no more.
  end() {
    this.position = null;
    return this.unsent;
  }

  add(kind, target = "", value = "") {
    if (!this.address || this.position === null) return;
    if (kind === "display_failed") {
      if (this.hasFailed) return;
      this.hasFailed = true;
    } else {
      const allowance = kind === "display" ? kind : "other";
      const excess = (this.counts[allowance] += 1) - MOST_EVENTS[allowance];
      if (excess > 1) return;
      if (excess === 1) [kind, target, value] = ["too_many", "", ""];
    }
    const key = `${this.visit}-${(this.made += 1)}`;
    this.unsent.push({ key, kind, target: storable(target), value: storable(value), time_ms: this.shownMs() });
    this.onChange();
    this.sendSoon();
  }

  sendSoon() {
    if (this.timer === null && this.unsent.length) this.timer = setTimeout(() => this.send(), SENDING_PAUSE_MS);
  }

  async send() {
    clearTimeout(this.timer);
    const { position } = this;
    const events = position === null ? [] : this.unsent.slice(0, MOST_IN_A_REQUEST);
    if (events.length) {
      const response = await post(this.address, JSON.stringify({ position, events }), { keepalive: true }).catch(() => null);
      if (response?.ok && position === this.position) {
        this.unsent = this.unsent.filter((event) => !events.includes(event));
        this.onChange();
      }
    }
    this.timer = null;
    if (this.position !== null) this.sendSoon();
  }
}

function nameOfPicture(button) {
  const letter = button.matches(".beside") && button.parentElement.querySelector(".key").textContent;
  const area = button.closest(".case-explanation, .case-input, .option-list");
  if (letter || !area) return `option ${letter || ""}`;
  const place = [...area.querySelectorAll(".enlarge")].indexOf(button) + 1;
  const name = area.matches(".option-list") ? "option" : area.matches(".case-input") ? "input" : "explanation";
  return `${name} ${place}`;
}

// Adds to the log what the participant enlarges, follows, changes, copies or pastes.
export function watch(trial, questions, log) {
  for (const type of ["click", "auxclick"]) {
    trial.addEventListener(type, ({ target, button }) => {
      const [link, picture] = [target.closest("a[href^=http i]"), target.closest(".enlarge")];
      // The middle button opens a link too, and the right one opens a menu.
      if (link && button < 2) log.add("followed", link.getAttribute("href"));
      if (picture && type === "click") log.add("enlarged", nameOfPicture(picture));
    });
  }

  // A slider's every step is an input, so it counts when it is let go.
  for (const type of ["input", "change"]) {
    trial.addEventListener(type, ({ target }) => {
      if (target.type !== "radio" && !(target.type === "range" && type === "change")) return;
      const { dataset } = target.closest("fieldset");
      const [before, now] = [dataset.settled, questions.answer[target.name]];
      if (before && now && before !== now) log.add("changed", target.name, `${before} → ${now}`);
      dataset.settled = now;
    });
  }

  // Text that was copied on this page, such as a quotation from the case, is not from elsewhere.
  const squeezed = (text) => text.replace(/\s+/g, "");
  let copied = null;
  for (const type of ["copy", "cut"]) {
    document.addEventListener(type, () => {
      const [box, selection] = [document.activeElement, getSelection()];
      const typed = box.matches("textarea, input[type=text]") ? box.value.slice(box.selectionStart, box.selectionEnd) : "";
      const text = typed || selection.toString();
      copied = squeezed(text);
      if (!typed && copied && selection.getRangeAt(0).intersectsNode(trial)) log.add("copied", "", text.trim().length);
    });
  }
  trial.addEventListener("paste", ({ target, clipboardData }) => {
    const text = clipboardData.getData("text").trim();
    const isInABox = target.matches("textarea, input[type=text]");
    if (isInABox && text && squeezed(text) !== copied) log.add("pasted", target.name, text.length);
  });
}
