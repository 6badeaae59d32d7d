// Marking words. Each is the label of a checkbox, so a click, a tap and the space bar work by themselves.
// This adds dragging across words, and the arrow keys.

const boxesBeside = (box) => [...box.closest(".markable").querySelectorAll("input")];
const boxAt = (element) => element?.closest?.(".markable label")?.control;
const changed = (box) => box.dispatchEvent(new Event("input", { bubbles: true }));

// The Tab key stops once in each text, at the word that last had the focus.
export function prepareHighlighting(area) {
  for (const text of area.querySelectorAll(".markable")) text.querySelector("input").tabIndex = 0;
}

// Returns the word that is nearest to this one in the next line down or up.
function inNextLine(boxes, index, step) {
  const placeOf = (box) => box.parentElement.getClientRects()[0];
  const from = placeOf(boxes[index]);
  const further = (step > 0 ? boxes.slice(index) : boxes.slice(0, index).reverse()).filter(
    (box) => Math.abs(placeOf(box).top - from.top) > from.height / 2,
  );
  const line = further.filter((box) => Math.abs(placeOf(box).top - placeOf(further[0]).top) < from.height / 2);
  const distance = (box) => Math.abs(placeOf(box).left - from.left);
  return line.length ? boxes.indexOf(line.sort((one, other) => distance(one) - distance(other))[0]) : index;
}

function moveByKey(event) {
  const box = boxAt(event.target);
  if (!box || event.ctrlKey || event.metaKey || event.altKey) return;
  const boxes = boxesBeside(box);
  const index = boxes.indexOf(box);
  const right = getComputedStyle(box.closest("p")).direction === "rtl" ? -1 : 1;
  const next = {
    ArrowRight: () => index + right,
    ArrowLeft: () => index - right,
    ArrowDown: () => inNextLine(boxes, index, 1),
    ArrowUp: () => inNextLine(boxes, index, -1),
    Home: () => 0,
    End: () => boxes.length - 1,
  }[event.key]?.();
  if (next === undefined) return;
  event.preventDefault();
  if (!boxes[next]) return;
  if (event.shiftKey) {
    for (const each of boxes.slice(Math.min(index, next), Math.max(index, next) + 1)) each.checked = true;
    changed(box);
  }
  boxes[next].focus();
}

export function enableHighlighting(area) {
  let drag = null;
  let hasDragged = false;
  // A drag that starts on a marked word takes marks away.
  const markUpTo = (end) => {
    const { boxes, before, start } = drag;
    const isCovered = (index) => end !== null && Math.min(start, end) <= index && index <= Math.max(start, end);
    boxes.forEach((box, index) => (box.checked = isCovered(index) ? !before[start] : before[index]));
    changed(boxes[start]);
  };
  area.addEventListener("keydown", moveByKey);
  area.addEventListener("focusin", ({ target }) => {
    if (boxAt(target)) for (const box of boxesBeside(target)) box.tabIndex = box === target ? 0 : -1;
  });
  area.addEventListener("pointerdown", ({ target, button, isPrimary }) => {
    const box = boxAt(target);
    hasDragged = false;
    if (!box || button || !isPrimary || box.matches(":disabled")) return;
    const boxes = boxesBeside(box);
    drag = { boxes, before: boxes.map((each) => each.checked), start: boxes.indexOf(box) };
  });
  addEventListener("pointermove", ({ clientX, clientY }) => {
    const end = drag ? drag.boxes.indexOf(boxAt(document.elementFromPoint(clientX, clientY))) : -1;
    if (end < 0 || (end === drag.start && !hasDragged)) return;
    hasDragged = true;
    markUpTo(end);
  });
  addEventListener("pointerup", () => (drag = null));
  // The browser has taken the gesture for scrolling.
  addEventListener("pointercancel", () => {
    if (drag && hasDragged) markUpTo(null);
    drag = null;
  });
  // A drag that ends where it began is also a click, which would undo it.
  area.addEventListener("click", (event) => hasDragged && event.detail && boxAt(event.target) && event.preventDefault());
}
