// The questions of one trial. Each is a <fieldset> with radio buttons, a slider, a number or a text.

const controlOf = (question) => question.querySelector("input, textarea");

// "" while it has no answer.
function valueOf(question) {
  const control = controlOf(question);
  if (control.type === "radio") return question.querySelector(":checked")?.value ?? "";
  return control.hasAttribute("data-untouched") ? "" : (control.value.toWellFormed?.() ?? control.value).trim();
}

// A slider has no answer until it is touched, so that its middle is nobody's by default.
function touch(slider) {
  slider.removeAttribute("data-untouched");
  slider.closest("fieldset").querySelector("output").textContent = slider.value;
}

export class Questions {
  constructor(trial) {
    this.trial = trial;
    for (const type of ["input", "click", "pointerup", "keydown"]) {
      trial.addEventListener(type, (event) => {
        const isPassing = type === "keydown" && !/^(Arrow|Home|End|Page| )/.test(event.key);
        if (event.target.type === "range" && !isPassing) touch(event.target);
      });
    }
  }

  get all() {
    return [...this.trial.querySelectorAll("fieldset")];
  }

  get answer() {
    return Object.fromEntries(this.all.map((question) => [controlOf(question).name, valueOf(question)]));
  }

  set answer(values) {
    for (const control of this.trial.querySelectorAll("input, textarea")) {
      const value = values[control.name];
      if (!value) continue;
      if (control.type === "radio") control.checked = control.value === value;
      else control.value = value;
      if (control.type === "range") touch(control);
    }
  }

  firstEmpty() {
    return this.all.find((question) => valueOf(question) === "");
  }

  // The first that needs an answer, or has one that is not allowed. It is marked, and gets the focus.
  pointOutMissing() {
    const isMissing = (question) =>
      !controlOf(question).validity.valid || (valueOf(question) === "" && !question.hasAttribute("data-optional"));
    const missing = this.all.find(isMissing);
    for (const question of this.all) question.classList.toggle("missing", question === missing && this.all.length > 1);
    if (missing) controlOf(missing).focus();
    return missing;
  }

  // By the number on its button. 0 also stands for 10.
  choose(digit) {
    const question = document.activeElement.closest("fieldset") ?? this.firstEmpty() ?? this.all.at(-1);
    const keys = [...(question?.querySelectorAll(".key") ?? [])];
    const key = keys.find((each) => each.textContent === digit) ?? keys.find((each) => digit === "0" && each.textContent === "10");
    if (!key) return;
    const option = key.previousElementSibling;
    option.checked = true;
    option.dispatchEvent(new Event("input", { bubbles: true }));
    // On to the next open question, if there is one; otherwise another digit corrects this answer.
    const later = this.all.slice(this.all.indexOf(question)).find((each) => valueOf(each) === "");
    const next = later ?? this.all.find((each) => valueOf(each) === "" && !each.hasAttribute("data-optional"));
    (next ? controlOf(next) : option).focus();
  }
}
