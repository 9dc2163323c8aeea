// Opening a claim beside its source, by click or by key.

const BY_SCRIPT = { "X-Tieout-Script": "1" };
const FIELDS = "input, textarea, select";
const pane = document.getElementById("pane");
const hint = pane?.firstElementChild;
const claims = [...document.querySelectorAll("[data-claim]")];
let selected = null;
let latest = 0; // An answer that comes after a later request is dropped.
let showing = null;

async function open(address) {
  const request = ++latest;
  pane.ariaBusy = "true";
  const answer = await fetch(address, { headers: BY_SCRIPT }).catch(() => null);
  const text = await answer?.text();
  if (request !== latest) return;
  pane.ariaBusy = "false";
  pane.classList.add("is-open");
  if (!answer?.ok) return fail(answer?.headers.get("content-type")?.includes("json") && JSON.parse(text).error);
  pane.innerHTML = text; // The server has escaped it, and the page's policy lets no script in it run.
  showing = address;
  const { address: own, flagged } = pane.firstElementChild.dataset;
  for (const claim of claims) if (claim.dataset.claim === own) claim.classList.toggle("flagged", Boolean(flagged));
  if (selected) history.replaceState(null, "", `#claim-${claims.indexOf(selected) + 1}`);
  centre();
  if (!document.activeElement.matches(FIELDS)) pane.firstElementChild.focus({ preventScroll: true });
}

function fail(message) {
  const line = Object.assign(document.createElement("p"), { className: "fault" });
  line.textContent = message || document.body.dataset.offline;
  line.dataset.close = "";
  pane.replaceChildren(line);
}

function centre() {
  const source = pane.querySelector(".source");
  const mark = source?.querySelector(".figure") ?? source?.querySelector(".quote");
  if (!mark) return;
  const [around, own] = [source, mark].map((element) => element.getBoundingClientRect());
  source.scrollTop += own.top - around.top - around.height * 0.35;
  if (own.right > around.right || own.left < around.left) source.scrollLeft += own.right - around.right + around.width / 8;
  pane.querySelector(".sum [aria-current]")?.scrollIntoView({ block: "nearest" });
}

function select(claim, address = claim.dataset.claim) {
  selected?.classList.remove("selected");
  (selected = claim).classList.add("selected");
  if (getComputedStyle(pane).position === "fixed") claim.scrollIntoView(); // Or the pane would cover it.
  open(address);
}

function close() {
  if (!claims.length) return history.back();
  latest++;
  selected?.classList.remove("selected");
  if (selected && pane.contains(document.activeElement)) {
    selected.tabIndex = -1;
    selected.focus({ preventScroll: true });
  }
  pane.classList.remove("is-open");
  pane.replaceChildren(hint);
  history.replaceState(null, "", location.pathname + location.search);
}

function step(by) {
  const top = document.querySelector(".run-head").getBoundingClientRect().bottom;
  const next = selected ? claims[claims.indexOf(selected) + by] : claims.find((c) => c.getBoundingClientRect().top > top);
  if (!next) return;
  select(next);
  next.scrollIntoView({ block: "nearest" });
}

function stepThroughQuotes(by) {
  const quotes = [...pane.querySelectorAll(".quotes a")];
  quotes[quotes.findIndex((quote) => quote.ariaCurrent) + by]?.click();
}

function zoom() {
  pane.classList.toggle("zoomed");
  centre();
}

function beginFlag() {
  const flagging = pane.querySelector(".flagging");
  if (!flagging) return;
  flagging.open = true;
  flagging.querySelector("[name=comment]").focus();
}

function endFlag(flagging) {
  flagging.open = false;
  flagging.querySelector("summary").focus();
}

const KEYS = {
  j: () => step(1),
  k: () => step(-1),
  l: () => stepThroughQuotes(1),
  h: () => stepThroughQuotes(-1),
  z: zoom,
  f: beginFlag,
  escape: close,
};

if (pane) {
  document.addEventListener("click", (event) => {
    const { target } = event;
    const [link, claim] = [target.closest("a[href*='/claims/']"), target.closest("[data-claim]")];
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    if (target.closest("[data-close]")) close();
    else if (target.closest("[data-zoom], .leaf")) zoom();
    else if (claim && (link || getSelection().isCollapsed)) select(claim, link?.getAttribute("href"));
    else if (link && pane.contains(link)) open(link.getAttribute("href"));
    else return;
    event.preventDefault();
  });
  document.addEventListener("keydown", (event) => {
    const act = KEYS[event.key?.toLowerCase()];
    const [isTyping, flagging] = [event.target.matches(FIELDS), event.target.closest(".flagging[open]")];
    if (flagging && act === close && !event.isComposing) return endFlag(flagging);
    if (!act || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    act();
  });
  pane.addEventListener("done", (event) => {
    event.preventDefault();
    open(showing ?? location.pathname + location.search);
  });
  const named = claims[/^#claim-(\d+)$/.exec(location.hash)?.[1] - 1];
  if (named) select(named);
  named?.scrollIntoView({ block: "center" });
  centre();
}
