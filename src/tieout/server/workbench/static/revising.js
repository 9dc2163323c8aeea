// What is typed under Revise is kept in this tab until it is sent, so that other pages can be looked at meanwhile.

const form = document.querySelector("form.revise");

function keepTyping() {
  const key = `${form.elements.form_token.value} ${form.getAttribute("action")}`; // For this sign-in alone.
  const fields = [...form.querySelectorAll("input:not([type=hidden], [type=file])")];
  const held = (field) => (field.type === "checkbox" ? "checked" : "value");
  const isChanged = (field) => field[held(field)] !== (field.type === "checkbox" ? field.defaultChecked : field.defaultValue);
  const kept = JSON.parse(sessionStorage.getItem(key)) ?? {};
  for (const field of fields.filter(({ name }) => name in kept)) {
    field[held(field)] = kept[field.name];
    field.closest("details")?.setAttribute("open", "");
  }
  form.addEventListener("input", () => {
    const changed = fields.filter(isChanged).map((field) => [field.name, field[held(field)]]);
    sessionStorage.setItem(key, JSON.stringify(Object.fromEntries(changed)));
  });
  form.addEventListener("done", () => sessionStorage.removeItem(key));
}

if (form) {
  // Only the button starts a run.
  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !event.isComposing && event.target.matches("input:not([type=file])")) event.preventDefault();
  });
  // Chosen files cannot be kept, so the browser asks first.
  addEventListener("beforeunload", (event) => form.querySelector(".has-files") && event.preventDefault());
  keepTyping();
}
document.querySelector("[action='/sign-out']")?.addEventListener("done", () => sessionStorage.clear());
