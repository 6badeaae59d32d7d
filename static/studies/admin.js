// <div id="…" data-live="SECONDS"> is fetched again until its new version lacks that attribute.
async function keepFresh(element) {
  while (element.dataset.live) {
    await new Promise((resolve) => setTimeout(resolve, element.dataset.live * 1000));
    if (document.hidden) continue;
    const response = await fetch(location.href).catch(() => null);
    if (!response?.ok) continue;
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html").getElementById(element.id);
    if (!fresh) return;
    // Not under the researcher's hands.
    if (fresh.dataset.live && element.contains(getSelection().anchorNode) && !getSelection().isCollapsed) continue;
    element.replaceWith(fresh);
    element = fresh;
  }
}

document.querySelectorAll("[data-live]").forEach(keepFresh);

// A number box turns a typed 1,5 into 15, and changes under the wheel. As text, the server sees what was typed.
for (const box of document.querySelectorAll('input[type="number"]')) {
  box.type = "text";
  box.classList.add("number-box");
}

document.addEventListener("click", (event) => {
  const question = event.target.closest("[data-confirm]")?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// <input type="checkbox" data-select-all="NAME"> ticks every box of that name in its form.
document.addEventListener("change", ({ target }) => {
  if (!target.dataset.selectAll) return;
  for (const box of target.form.elements) if (box.name === target.dataset.selectAll) box.checked = target.checked;
});

// Edits to something stored must not be lost to another button or link, such as Launch in the header.
const editsStored = (form) => form?.elements.seen && !form.matches("[data-nothing-to-keep]");
document.addEventListener("input", ({ target }) => editsStored(target.form) && target.form.toggleAttribute("data-unsaved", true));
addEventListener("beforeunload", (event) => document.querySelector("[data-unsaved]") && event.preventDefault());

// The server acts on a form once anyway. Dropping a double click here keeps the first reply's messages.
const DOUBLE_CLICK_MS = 1000;
let last = {};
document.addEventListener("submit", (event) => {
  if (event.submitter === last.submitter && event.timeStamp - last.timeStamp < DOUBLE_CLICK_MS) return event.preventDefault();
  last = { submitter: event.submitter, timeStamp: event.timeStamp };
  event.target.removeAttribute("data-unsaved");
});

// For the phone's layout of tables with many columns.
for (const table of document.querySelectorAll("#content table.rows")) {
  if (!table.tHead?.rows[0].cells[3] || table.closest("[data-live]")) continue;
  table.classList.add("wide");
  const columns = [...table.tHead.rows[0].cells].map((cell) => cell.textContent.trim());
  for (const cell of table.querySelectorAll("td")) if (columns[cell.cellIndex]) cell.dataset.column = columns[cell.cellIndex];
}

// <select data-group-of="NAME"> offers only the group that is labelled as the choice in the select NAME.
for (const select of document.querySelectorAll("select[data-group-of]")) {
  const leader = select.form.elements[select.dataset.groupOf];
  const groups = [...select.querySelectorAll("optgroup")];
  const follow = () => {
    const chosen = select.value;
    for (const group of groups) group.remove();
    select.append(...groups.filter((group) => group.label === leader.selectedOptions[0]?.text));
    select.value = [...select.options].some((option) => option.value === chosen) ? chosen : "";
  };
  leader.addEventListener("change", follow);
  follow();
}

// A workbook has sheets to choose from, and any other file an encoding.
document.addEventListener("change", ({ target }) => {
  if (target.type !== "file") return;
  const isWorkbook = /\.xlsx$/i.test(target.value);
  for (const label of target.parentElement.querySelectorAll("label.of-file")) {
    label.hidden = !target.value || isWorkbook !== label.hasAttribute("data-for-workbook");
  }
});
