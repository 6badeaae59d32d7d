// The questions of one screen. Each is a <fieldset> with radio buttons, checkboxes, a slider or a box to type in.

import { plain, readings } from "./numerals.js";

// Keys that are pressed within this time can spell one point of a scale, such as 10 or -2.
const SAME_NUMBER_MS = 1000;
const LEAST_DRAG_PIXELS = 8;
const LINE_PIXELS = 40;

export const isShortcut = (event) => event.ctrlKey || event.metaKey || event.altKey;
// Safari marks the Enter that ends a composition, as of Chinese text, only by this code.
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

const words = JSON.parse(document.getElementById("words").textContent);
const controlOf = (question) => question.querySelector("input, textarea");
const isTypedIn = (control) => control.matches("textarea, input[type=text]");
const isEmpty = (question) => valueOf(question) === "";
const isOptional = (question) => question.hasAttribute("data-optional");
const changed = (control) => control.dispatchEvent(new Event("input", { bubbles: true }));

// Returns "" while the question has no answer.
function valueOf(question) {
  const control = controlOf(question);
  if (control.type === "checkbox") {
    const ticked = [...question.querySelectorAll(":checked")].map((box) => box.value);
    return ticked.length ? ticked : "";
  }
  if (control.type === "radio") return question.querySelector(":checked")?.value ?? "";
  return control.hasAttribute("data-untouched") ? "" : (control.value.toWellFormed?.() ?? control.value).trim();
}

// A slider has no answer until it is touched, so that its middle is nobody's by default.
function setValue(question, value) {
  const control = controlOf(question);
  if (control.type === "radio" || control.type === "checkbox") {
    for (const option of question.querySelectorAll("input")) option.checked = [value].flat().includes(option.value);
  } else {
    control.value = value;
  }
  if (control.type === "range") {
    control.toggleAttribute("data-untouched", value === "");
    question.querySelector("output").textContent = value;
  }
}

// The marks keep each number whole inside right-to-left text.
function phrase(name, numbers = {}) {
  return words[name].replace(/\{(\w+)\}/g, (whole, key) => (key in numbers ? `\u2066${numbers[key]}\u2069` : whole));
}

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

// Returns why a number box cannot be stored as it is, with the readings to choose from if it has two.
function problemWith(box) {
  if (!("minimum" in box.dataset) || box.value.trim() === "") return null;
  const [minimum, maximum] = [Number(box.dataset.minimum), Number(box.dataset.maximum)];
  const all = readings(box.value);
  const numbers = "whole" in box.dataset ? all.filter(Number.isInteger) : all;
  if (!all.length) return { text: phrase("not_a_number") };
  if (!numbers.length) return { text: phrase("not_whole") };
  if (!numbers.some((number) => minimum <= number && number <= maximum)) {
    return { text: phrase("out_of_range", { minimum, maximum }) };
  }
  return numbers.length > 1 ? { text: phrase("which_number"), numbers } : null;
}

// Returns a button that puts one reading into the box, in a spelling that has no other.
function readingButton(box, number) {
  const text = String(number).replace(".", /[,\uff0c\u060c]/.test(box.value) ? "," : ".");
  const between = { number: text, low: Math.floor(number), high: Math.ceil(number) };
  const textContent = Number.isInteger(number) ? `\u2066${text}\u2069` : phrase("between", between);
  const onclick = () => {
    box.value = readings(text).length > 1 ? `${text}0` : text;
    changed(box);
    box.focus();
    explainProblem(box.closest("fieldset"));
  };
  return element("button", { type: "button", textContent, onclick });
}

function forgetProblem(question) {
  question.querySelector(".problem")?.remove();
  for (const name of ["aria-invalid", "aria-describedby"]) controlOf(question).removeAttribute(name);
}

// Says below a number box what is wrong with it. Returns whether anything is.
function explainProblem(question) {
  forgetProblem(question);
  const box = controlOf(question);
  const problem = problemWith(box);
  if (!problem) return false;
  const id = `problem-${[...box.form.elements].indexOf(box)}`;
  const message = element("p", { id, className: "alert problem", role: "alert", textContent: problem.text });
  message.append(...(problem.numbers ?? []).map((number) => readingButton(box, number)));
  question.append(message);
  box.setAttribute("aria-invalid", "true");
  box.setAttribute("aria-describedby", id);
  return true;
}

// A browser moves a slider to any finger that lands on it. Only a tap or a sideways drag is an answer.
function keepSlidersStillWhileScrolling(area) {
  let gesture = null;
  const listen = (type, listener) => area.addEventListener(type, listener, { capture: true, passive: type !== "touchstart" });
  const settle = (value) => {
    const { slider } = gesture;
    gesture = null;
    setValue(slider.closest("fieldset"), value);
    // The page keeps its draft on a change.
    slider.dispatchEvent(new Event("change", { bubbles: true }));
  };
  listen("touchstart", ({ target, cancelable, changedTouches: [finger] }) => {
    if (target.type !== "range" || gesture) return;
    const before = valueOf(target.closest("fieldset"));
    // A touch that cannot be cancelled has landed on a page that is still gliding.
    const kind = cancelable ? "tap" : "scroll";
    gesture = { slider: target, before, offered: target.value, kind, x: finger.screenX, y: finger.screenY };
  });
  listen("touchmove", ({ touches }) => {
    if (gesture?.kind !== "tap") return;
    const [across, down] = [Math.abs(touches[0].screenX - gesture.x), Math.abs(touches[0].screenY - gesture.y)];
    if (Math.max(across, down) >= LEAST_DRAG_PIXELS) gesture.kind = across > down && touches.length === 1 ? "drag" : "scroll";
  });
  area.addEventListener("input", (event) => {
    if (event.target !== gesture?.slider || gesture.kind === "drag") return;
    gesture.offered = gesture.slider.value;
    setValue(gesture.slider.closest("fieldset"), gesture.before);
    event.stopImmediatePropagation();
  });
  listen("touchend", ({ target }) => {
    if (target !== gesture?.slider) return;
    settle({ tap: gesture.offered, drag: target.value, scroll: gesture.before }[gesture.kind]);
  });
  listen("touchcancel", () => gesture && settle(gesture.before));
  // Some browsers let the wheel turn a slider that has the focus.
  listen("wheel", ({ target }) => target.type === "range" && target.blur());
}

// Whoever has clicked an answer and then presses the down arrow wants to scroll, and not to change it.
function keepScrollKeysForScrolling(area) {
  let clicked = null;
  area.addEventListener("pointerdown", ({ target }) => (clicked = target.closest("fieldset")));
  area.addEventListener("keydown", (event) => {
    const page = 0.85 * innerHeight;
    const all = document.documentElement.scrollHeight;
    const afterClick = { ArrowUp: -LINE_PIXELS, ArrowDown: LINE_PIXELS, Home: -all, End: all };
    const wasClicked = event.target.closest("fieldset") === clicked;
    const distance = { PageUp: -page, PageDown: page, ...(wasClicked ? afterClick : {}) }[event.key];
    if (event.key === "Tab") clicked = null;
    if (!distance || !event.target.matches("[type=radio], [type=range]")) return;
    event.preventDefault();
    scrollBy(0, distance);
  });
}

export class Questions {
  constructor(area) {
    this.area = area;
    this.spelling = null;
    this.areDisabled = false;
    keepSlidersStillWhileScrolling(area);
    keepScrollKeysForScrolling(area);
    for (const type of ["input", "click", "keydown"]) {
      area.addEventListener(type, ({ target, key, defaultPrevented }) => {
        const question = target.closest("fieldset");
        const isPassing = defaultPrevented || (type === "keydown" && !/^(Arrow|Home|End| )/.test(key));
        if (target.type === "range" && !isPassing) setValue(question, target.value);
        if (type === "input" && question) forgetProblem(question);
        if (key === "Backspace" || key === "Delete") question?.querySelector(".clear")?.click();
      });
    }
  }

  get all() {
    return [...this.area.querySelectorAll("fieldset")];
  }

  get answer() {
    return Object.fromEntries(this.all.map((question) => [controlOf(question).name, valueOf(question)]));
  }

  set answer(values) {
    for (const question of this.all) {
      setValue(question, values[controlOf(question).name] ?? "");
      question.dataset.settled = valueOf(question);
    }
  }

  // Enters an answer that an own display reports. It is then checked like any other.
  fill(name, value) {
    const question = this.all.find((each) => controlOf(each).name === name);
    const isPlain = (each) => ["string", "number"].includes(typeof each);
    if (!question || ![value].flat().every(isPlain)) return;
    const control = controlOf(question);
    // A further 0 keeps three decimals from being read as a thousand.
    const text = (each) => (typeof each === "number" && readings(String(each)).length > 1 ? `${each}0` : String(each));
    const longest = control.maxLength > 0 ? control.maxLength : Infinity;
    setValue(question, Array.isArray(value) ? value.map(String) : text(value).slice(0, longest));
    changed(control);
  }

  disable() {
    this.areDisabled = true;
    for (const question of this.all) question.disabled = true;
  }

  // Returns the question that a digit or a letter answers. Words are not marked with those keys.
  forAKey() {
    const keyed = this.all.filter((each) => !each.querySelector(".markable"));
    return keyed.find((each) => each.contains(document.activeElement)) ?? keyed.find(isEmpty) ?? keyed.at(-1);
  }

  // Gives each optional choice, scale and slider a button that takes its answer back.
  addClearButtons() {
    for (const question of this.all.filter((each) => isOptional(each) && !isTypedIn(controlOf(each)))) {
      const onclick = () => {
        setValue(question, "");
        controlOf(question).focus({ preventScroll: true });
      };
      question.append(element("button", { type: "button", className: "clear", textContent: words.clear, onclick }));
    }
  }

  firstEmpty() {
    return this.all.find(isEmpty);
  }

  // Returns the first question that needs an answer or has one that cannot be stored. It gets the focus.
  pointOutMissing() {
    const [missing] = this.all.filter((each) => explainProblem(each) || (isEmpty(each) && !isOptional(each)));
    const isMarked = missing && isEmpty(missing) && this.all.length > 1;
    for (const question of this.all) question.classList.toggle("missing", Boolean(isMarked) && question === missing);
    if (missing) controlOf(missing).focus();
    missing?.querySelector(".problem")?.scrollIntoView({ block: "nearest" });
    return missing;
  }

  // Handles Enter, which never skips a question: it leads through the open ones, and then to `button`.
  // Returns whether to try sending the screen, which either succeeds or points out what is missing.
  enter(button) {
    const { all } = this;
    const current = document.activeElement.closest("fieldset");
    if (current && explainProblem(current)) return false;
    const isNeeded = (question) => isEmpty(question) && !isOptional(question);
    if (!all.some(isEmpty) || (current ? isNeeded(current) : all.some(isNeeded))) return true;
    const next = all.slice(all.indexOf(current) + 1).find(isEmpty);
    if (!next && all.some(isNeeded)) return true;
    (next ? controlOf(next) : button).focus();
    return false;
  }

  // Handles a digit or a minus sign, which chooses the option that shows it. 0 also stands for 10.
  // Returns whether the key was used. A key that is typed into a box is not.
  press({ key, code, timeStamp }) {
    if (/^[a-z]$/i.test(key) && this.pressLetter(key.toUpperCase())) return true;
    const typed = [...key].length === 1 ? plain(key) : "";
    // By its place too: an AZERTY keyboard's number row gives digits only with Shift.
    const character = /^\d$/.test(typed) ? typed : (/^Digit(\d)$/.exec(code)?.[1] ?? typed);
    const earlier = timeStamp - this.spelling?.at < SAME_NUMBER_MS ? this.spelling : null;
    if (key !== "Shift") this.spelling = null;
    if (!/^[\d-]$/.test(character)) return false;
    const focused = document.activeElement;
    const continues = earlier?.focused === focused && this.optionWith(earlier.question, earlier.text + character);
    if (!continues && isTypedIn(focused)) return false;
    const question = continues ? earlier.question : this.forAKey();
    if (!question) return false;
    if (isTypedIn(controlOf(question))) {
      controlOf(question).focus();
      return false;
    }
    const text = continues ? earlier.text + character : character;
    const option = this.optionWith(question, text) ?? (text === "0" ? this.optionWith(question, "10") : null);
    if (option) this.choose(question, option);
    this.spelling = { question, text, at: timeStamp, focused: document.activeElement };
    return true;
  }

  // An item's own options have letters, since a digit could be taken for an option that is a number.
  pressLetter(letter) {
    const focused = document.activeElement;
    const question = this.forAKey();
    const option = question && !isTypedIn(focused) && this.optionWith(question, letter);
    if (option) this.choose(question, option);
    return Boolean(option);
  }

  optionWith(question, text) {
    return [...question.querySelectorAll(".key")].find((key) => key.textContent === text)?.previousElementSibling;
  }

  choose(question, option) {
    option.checked = true;
    changed(option);
    // On to the next open question, if there is one; otherwise another digit corrects this answer.
    const later = this.all.slice(this.all.indexOf(question)).find(isEmpty);
    const next = later ?? this.all.find((each) => isEmpty(each) && !isOptional(each));
    (next ? controlOf(next) : option).focus();
  }
}
