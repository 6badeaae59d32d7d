import { startDisplays } from "./displays.js";
import { enlargeOnTap } from "./enlarging.js";
import { picturesShown } from "./network.js";
import { isComposing, isShortcut, Questions } from "./questions.js";
import { runTrials } from "./trials.js";

const DOUBLE_TAP_MS = 400;
const DOUBLE_TAP_PIXELS = 40;

const byId = (id) => document.getElementById(id);

// The rest of a double click, a double tap or a held key must not act on whatever has appeared meanwhile.
function ignoreCarriedOverInput() {
  const screen = () => document.querySelector("#trials.ready:not([aria-busy])")?.dataset.position ?? "";
  let first = null;
  let isCarriedOver = false;
  let keyTarget = null;
  const listen = (type, isIgnored) => {
    const listener = (event) => {
      if (!isIgnored(event)) return;
      event.preventDefault();
      event.stopImmediatePropagation();
    };
    addEventListener(type, listener, { capture: true, passive: false });
  };
  // Safari on a phone does not count taps.
  const isSecondTap = (event, { screenX, screenY }) =>
    first?.screen !== screen() &&
    event.timeStamp - first?.at < DOUBLE_TAP_MS &&
    Math.hypot(screenX - first.x, screenY - first.y) < DOUBLE_TAP_PIXELS;
  listen("touchstart", (event) => event.target.matches("input, button") && isSecondTap(event, event.changedTouches[0]));
  listen("mousedown", (event) => {
    isCarriedOver = event.detail > 1 && first?.screen !== screen();
    if (!isCarriedOver) first = { screen: screen(), at: event.timeStamp, x: event.screenX, y: event.screenY };
    return isCarriedOver;
  });
  listen("click", (event) => event.detail > 1 && isCarriedOver);
  listen("keydown", (event) => {
    if (!event.repeat) keyTarget = event.target;
    const movesOn = /^(Tab|Arrow|Page)/.test(event.key);
    return event.repeat && !movesOn && !isShortcut(event) && event.target !== keyTarget;
  });
}

// Nobody agrees to a text or passes instructions without their pictures.
async function runText() {
  const buttons = document.querySelectorAll("button[value=agree], button[value=start]");
  for (const button of buttons) button.disabled = true;
  await picturesShown(startDisplays(document));
  for (const button of buttons) button.disabled = false;
}

// Lets a link without an id continue the study. Where the browser refuses storage, each visit is a new one.
async function rememberOrGoBack({ link, token, stranger }) {
  const earlier = localStorage.getItem(link);
  if (stranger !== undefined && earlier && earlier !== token) {
    document.body.hidden = true;
    const response = await fetch(link, { method: "POST", body: new URLSearchParams({ earlier, new: token }) });
    if (response.ok) return location.replace((await response.json()).page);
    // Only "not found" says that the earlier visit is worth nothing.
    if (response.status !== 404) throw new Error(response.statusText);
    document.body.hidden = false;
  }
  if (token) localStorage.setItem(link, token);
}

function runScreen(form) {
  const measure = () => {
    form.elements.width.value = innerWidth;
    byId("narrow").hidden = innerWidth >= Number(form.dataset.leastWidth);
  };
  addEventListener("resize", measure);
  measure();
  const plates = new Questions(form);
  form.addEventListener("submit", (event) => plates.pointOutMissing() && event.preventDefault());
  form.addEventListener("keydown", (event) => {
    const isInABox = event.key === "Enter" && event.target.matches("input") && !isComposing(event);
    if (isInABox && (event.repeat || !plates.enter(byId("send")))) event.preventDefault();
  });
}

// A page that the back button restores from memory would show a step that is over.
addEventListener("pageshow", (event) => event.persisted && location.reload());

// Or a reload would put the next stage's page at the last one's scroll position.
history.scrollRestoration = "manual";

if (document.body.dataset.link) rememberOrGoBack(document.body.dataset).catch(() => (document.body.hidden = false));
ignoreCarriedOverInput();
enlargeOnTap();
if (byId("screen")) runScreen(byId("screen"));
if (byId("trials")) runTrials(byId("trials"));
else runText();
