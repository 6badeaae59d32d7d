const TYPING_PAUSE_MS = 300;

const form = document.querySelector("[data-previewed]");
const frame = document.getElementById("preview");
let timer;
let latest = 0;

// Only the options that the chosen display has.
function showOptions() {
  const display = form.elements.explanation?.value ? form.elements.display.value : "";
  for (const control of form.querySelectorAll("[data-for-displays], [data-needs]")) {
    const applies = control.dataset.needs ? display : control.dataset.forDisplays.split(" ").includes(display);
    control.closest(".field").hidden = !applies;
  }
}

// Each of these fields counts only while another has a certain value.
const DEPENDENT_FIELDS = {
  pairs: ["comparisons", "chosen"],
  conditions: ["shown_to", "chosen"],
  wait_seconds: ["advice", "after a wait"],
};

function showDependentFields() {
  for (const [name, [other, value]] of Object.entries(DEPENDENT_FIELDS)) {
    const field = form.querySelector(`[name=${name}]`)?.closest(".field");
    if (field) field.hidden = form.elements[other].value !== value;
  }
}

async function refresh() {
  const request = ++latest;
  const body = new FormData(form);
  body.set("only-preview", "");
  // Without it, this is no form that must act once: a preview changes nothing.
  body.delete("csrfmiddlewaretoken");
  const headers = { "X-CSRFToken": form.elements.csrfmiddlewaretoken.value };
  const response = await fetch(location.href, { method: "POST", body, headers }).catch(() => null);
  if (!response?.ok || response.redirected) return;
  const html = await response.text();
  if (request !== latest) return;
  const scrolled = frame.contentWindow.scrollY;
  frame.addEventListener("load", () => frame.contentWindow.scrollTo(0, scrolled), { once: true });
  frame.srcdoc = html;
}

if (form) {
  form.addEventListener("input", () => {
    showOptions();
    showDependentFields();
    clearTimeout(timer);
    timer = setTimeout(refresh, TYPING_PAUSE_MS);
  });
  showOptions();
  showDependentFields();
  refresh();
}

// The Design tab's buttons change the page where it is, so that a stage can be moved several steps in a row.
let isSending = false;
document.addEventListener("submit", async (event) => {
  const { target: design, submitter } = event;
  if (design.id !== "design" || event.defaultPrevented) return;
  event.preventDefault();
  if (isSending) return;
  isSending = true;
  const address = submitter.getAttribute("formaction") ?? location.href;
  const response = await fetch(address, { method: "POST", body: new FormData(design, submitter) }).catch(() => null);
  const page = new DOMParser().parseFromString((await response?.text()) ?? "", "text/html");
  isSending = false;
  const fresh = page.getElementById("design");
  // Such as after a logout. The page that the browser then gets says what happened.
  if (!fresh) return location.reload();
  const scrolled = scrollY;
  design.replaceWith(fresh);
  frame.srcdoc = page.getElementById("preview").srcdoc;
  document.querySelector(".messagelist")?.remove();
  scrollTo(0, scrolled);
  followPressedButton(fresh, submitter.value);
  const messages = page.querySelector(".messagelist");
  if (messages) {
    messages.setAttribute("role", "alert");
    messages.classList.add("floating");
    document.getElementById("content").before(messages);
  }
});

// The keyboard's focus moves with a part, as from "up stages 3" to "up stages 2".
function followPressedButton(design, action) {
  const step = { up: -1, down: 1 }[action.split(" ")[0]] ?? 0;
  const moved = action.replace(/\d+$/, (index) => Number(index) + step);
  const buttons = [...design.querySelectorAll("button[name=action]")];
  const ofSamePart = (button) => button.value.replace(/^\w+/, "") === moved.replace(/^\w+/, "");
  (buttons.find((button) => button.value === moved) ?? buttons.find(ofSamePart))?.focus({ preventScroll: true });
}
