// Forms are sent without leaving the page, so that a refusal loses nothing that was typed or chosen.

const BY_SCRIPT = { "X-Tieout-Script": "1" };
const POLL_MILLISECONDS = 1000;
const chosenIn = new WeakMap(); // For each drop zone, its files by their paths.

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  event.preventDefault();
  const question = event.submitter?.dataset.confirm;
  if (form.ariaBusy !== "true" && (!question || confirm(question))) send(form, new FormData(form, event.submitter));
});

function send(form, data) {
  const zone = form.querySelector(".drop");
  if (zone) data.delete("files");
  for (const [path, file] of chosenIn.get(zone) ?? []) data.append("files", file, path);
  const request = new XMLHttpRequest(); // Unlike fetch, it tells how far an upload has got.
  const progress = form.querySelector(".drop progress");
  if (progress && chosenIn.has(zone)) {
    progress.hidden = false;
    request.upload.onprogress = ({ loaded, total }) => (progress.value = loaded / total);
  }
  request.onloadend = () => {
    const { go, error } = request.response ?? {};
    form.ariaBusy = "false";
    if (progress) progress.hidden = true;
    if (!go) showFault(form, error ?? document.body.dataset.offline);
    else {
      if (zone) clear(zone);
      if (form.dispatchEvent(new CustomEvent("done", { bubbles: true, cancelable: true }))) leaveFor(go);
    }
  };
  request.open("POST", form.getAttribute("action"));
  request.responseType = "json";
  for (const header of Object.entries(BY_SCRIPT)) request.setRequestHeader(...header);
  form.ariaBusy = "true";
  request.send(data);
}

function leaveFor(path) {
  if (path === location.pathname + location.search) location.reload();
  else location.assign(path);
}

function showFault(form, message) {
  const line = form.querySelector(".fault");
  if (!line) return alert(message);
  line.textContent = message;
  line.hidden = false;
  if (line.getBoundingClientRect().bottom > innerHeight) line.scrollIntoView({ block: "nearest" });
}

function choose(zone, files) {
  const chosen = chosenIn.get(zone) ?? new Map();
  for (const [path, file] of files) chosen.set(path, file);
  chosenIn.set(zone, chosen);
  const names = [...new Set([...chosen.keys()].map((path) => path.split("/")[0]))];
  const listed = names.slice(0, 3).join(", ") + (names.length > 3 ? ", …" : "");
  zone.querySelector(".drop-says").textContent = `${zone.dataset.chosen.replace("{count}", chosen.size)} · ${listed}`;
  zone.classList.add("has-files");
  zone.querySelector("[data-clear]").hidden = false;
}

// Of a drop zone, or of a field for one file.
function clear(holder) {
  chosenIn.delete(holder);
  holder.classList.remove("has-files");
  holder.querySelector("[data-clear]").hidden = true;
  for (const input of holder.querySelectorAll("[type=file]")) input.value = "";
  for (const line of holder.querySelectorAll(".drop-says")) line.textContent = line.dataset.empty;
}

async function filesUnder(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((...ends) => entry.file(...ends))]];
  const reader = entry.createReader();
  const found = [];
  for (let batch; (batch = await new Promise((...ends) => reader.readEntries(...ends))).length; ) {
    for (const inner of batch) found.push(...(await filesUnder(inner)));
  }
  return found;
}

document.addEventListener("change", ({ target }) => {
  const zone = target.closest(".drop");
  if (zone && target.files.length) choose(zone, [...target.files].map((file) => [file.webkitRelativePath || file.name, file]));
  const button = target.closest(".one-file")?.querySelector("[data-clear]");
  if (button) button.hidden = !target.files.length;
});

function chooseOne(input, [file]) {
  const only = new DataTransfer();
  only.items.add(file);
  input.files = only.files;
  input.dispatchEvent(new Event("change", { bubbles: true }));
}

// A file goes to the form that it is dropped on, or else to the page's zone. The browser would leave the page to show it.
for (const kind of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(kind, async (event) => {
    const zone = document.querySelector(".drop");
    const own = event.target.closest("form")?.querySelector(".one-file");
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    for (const holder of document.querySelectorAll(".drop, .one-file")) {
      holder.classList.toggle("is-target", kind === "dragover" && holder === (own ?? zone));
    }
    if (kind !== "drop" || !(own ?? zone)) return;
    if (own) return chooseOne(own.querySelector("input"), event.dataTransfer.files);
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    const dropped = items.map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
    for (const [entry, file] of dropped) choose(zone, entry ? await filesUnder(entry) : [[file.name, file]]);
  });
}

document.addEventListener("click", async ({ target }) => {
  if (target.matches("[data-clear]")) {
    const holder = target.closest(".drop, .one-file");
    clear(holder);
    holder.querySelector("input").focus();
  }
  if (!target.dataset?.copy) return;
  await navigator.clipboard.writeText(document.querySelector(target.dataset.copy).value);
  target.textContent = `✓ ${target.dataset.done}`;
});

function showLocalTimes(root) {
  const two = (number) => String(number).padStart(2, "0");
  for (const time of root.querySelectorAll("time")) {
    const at = new Date(time.dateTime);
    const day = `${at.getFullYear()}-${two(at.getMonth() + 1)}-${two(at.getDate())}`;
    time.textContent = `${day} ${two(at.getHours())}:${two(at.getMinutes())}`;
  }
}

// While a run is under way, its part of the page is fetched anew. Only what differs is replaced, so a click is not lost.
async function keepUp() {
  const shown = document.querySelector("#live[data-live]");
  if (!shown) return;
  const answer = document.hidden ? null : await fetch(location.href).catch(() => null);
  if (answer && answer.status < 500 && answer.status !== 429) {
    const fresh = new DOMParser().parseFromString(await answer.text(), "text/html").querySelector("#live");
    if (!fresh || (!fresh.matches("[data-live]") && fresh.matches(".run"))) return location.reload();
    showLocalTimes(fresh);
    update(shown, fresh);
  }
  setTimeout(keepUp, POLL_MILLISECONDS);
}

function update(old, fresh) {
  if (old.nodeName === "INPUT" || old.matches?.(".fault[role]") || old.isEqualNode(fresh)) return;
  if (fresh.nodeName === "DETAILS") fresh.open = old.open;
  const isAlike = old.cloneNode().isEqualNode(fresh.cloneNode()) && old.childNodes.length === fresh.childNodes.length;
  if (!isAlike) return old.replaceWith(fresh);
  const children = [...fresh.childNodes];
  [...old.childNodes].forEach((child, at) => update(child, children[at]));
}

function openWhatIsNamed() {
  const named = document.getElementById(location.hash.slice(1));
  if (!named?.matches("details")) return;
  named.open = true;
  named.querySelector("input:not([type=hidden])")?.focus();
  named.scrollIntoView({ block: "center" });
}

for (const kind of ["hashchange", "load"]) addEventListener(kind, () => setTimeout(openWhatIsNamed));
showLocalTimes(document);
setTimeout(keepUp, POLL_MILLISECONDS / 2);
