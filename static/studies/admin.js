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

document.addEventListener("click", (event) => {
  const question = event.target.closest("[data-confirm]")?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// <input type="checkbox" data-select-all="NAME"> ticks every box of that name in its form.
document.addEventListener("change", ({ target }) => {
  if (!target.dataset.selectAll) return;
  for (const box of target.form.elements) if (box.name === target.dataset.selectAll) box.checked = target.checked;
});
