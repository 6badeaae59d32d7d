// Sends many pictures in several requests, each well within the server's limits.

const MOST_FILES = 20;
const MOST_BYTES = 40e6;

function* inParts(files) {
  let part = [];
  for (const file of files) {
    if (part.length === MOST_FILES || part.reduce((bytes, each) => bytes + each.size, file.size) > MOST_BYTES) {
      if (part.length) yield part;
      part = [];
    }
    part.push(file);
  }
  yield part;
}

// Returns why the part was not stored, if it was not.
async function send(form, part) {
  const body = new FormData();
  body.set("part", "");
  for (const file of part) body.append("pictures", file);
  const headers = { "X-CSRFToken": form.elements.csrfmiddlewaretoken.value };
  const response = await fetch(form.action, { method: "POST", body, headers }).catch(() => null);
  if (response?.status === 413) return `${part[0].name} is too large.`;
  return response?.ok && !response.redirected ? (await response.json()).problem : "The server did not take them.";
}

const button = document.querySelector("[data-in-parts]");
const { form } = button;
button.addEventListener("click", async (event) => {
  const files = [...form.elements.pictures.files];
  if (!files.length) return;
  event.preventDefault();
  button.disabled = true;
  const status = document.getElementById("uploaded");
  let stored = 0;
  for (const part of inParts(files)) {
    Object.assign(status, { className: "quiet", textContent: `${stored} of ${files.length} pictures are stored.` });
    const problem = await send(form, part);
    if (problem) {
      const textContent = `${problem} ${stored} of ${files.length} pictures were stored before that. Choose the others again.`;
      Object.assign(status, { className: "notice error", textContent });
      button.disabled = false;
      return;
    }
    stored += part.length;
  }
  form.reset();
  location.reload();
});
