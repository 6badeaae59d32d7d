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
