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

// The plan's pairs are ticked only if no rule chooses them.
function showPairs() {
  const pairs = form.querySelector("[name=pairs]");
  if (pairs) pairs.closest(".field").hidden = form.elements.comparisons.value !== "chosen";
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
    showPairs();
    clearTimeout(timer);
    timer = setTimeout(refresh, TYPING_PAUSE_MS);
  });
  showOptions();
  showPairs();
  refresh();
}
