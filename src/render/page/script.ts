/** The page's script. It is a string so that the compiler alone carries it into the build. */
export const SCRIPT = String.raw`
const EVERY_MS = 10_000;
const WAITING_MS = 2000;
const { view } = document.body.dataset;
const offline = document.getElementById("offline");
const pause = document.getElementById("pause");
let paused = false;
let refreshing = false;

document.documentElement.classList.add("scripted");

// Changes the page in place, so that focus, selected text and open details all stay.
function morph(node, fresh) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.nodeValue !== fresh.nodeValue) node.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of new Set([...node.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === node.getAttribute(name)) continue;
    if (value === null) node.removeAttribute(name);
    else node.setAttribute(name, value);
  }
  const keyOf = (child) => child.id || child.nodeName;
  const spare = new Map();
  for (const child of node.childNodes) spare.set(keyOf(child), [...(spare.get(keyOf(child)) ?? []), child]);
  const children = [...fresh.childNodes].map((child) => {
    const old = spare.get(keyOf(child))?.shift();
    if (old) morph(old, child);
    return old ?? child;
  });
  for (const child of [...spare.values()].flat()) child.remove();
  children.forEach((child, index) => {
    if (node.childNodes[index] !== child) node.insertBefore(child, node.childNodes[index] ?? null);
  });
}

// What the reader is most likely looking at comes first: the focus, then an open member, then what is highest.
function landmarks() {
  const around = (element) => element?.closest(".member, article");
  const opened = [...document.querySelectorAll("details[open]")].map(around);
  const chosen = [around(document.activeElement), ...opened];
  // At the top of the page, with nothing chosen, what is new should come into view.
  const others = scrollY > 0 ? [".member", "article"].flatMap((kind) => [...document.querySelectorAll(kind)]) : [];
  return [...chosen, ...others]
    .filter(Boolean)
    .map((element) => ({ element, look: element.querySelector("details[open]") ?? element, text: gist(element) }))
    .map((mark) => ({ ...mark, box: mark.look.getBoundingClientRect(), whole: mark.element.getBoundingClientRect() }))
    .filter(({ whole }) => whole.bottom > 0 && whole.top < innerHeight);
}

// A member that has recovered moves to the end of its list, and the reader must not be taken along.
function gist(element) {
  return element.matches(".member") ? element.querySelector(".legend li:last-child").className : element.className;
}

// Runs a change so that what the reader is looking at stays where it is on the screen.
function keepingPlace(change) {
  const focused = document.activeElement;
  const focusedCard = focused?.closest("article");
  const marks = landmarks();
  change();
  if (focused !== document.activeElement) {
    const heir = [focused, focusedCard?.querySelector("a")].find((element) => element?.isConnected);
    (heir ?? document.getElementById("results")).focus({ preventScroll: true });
  }
  const left = marks.filter(({ look }) => look.isConnected);
  const mark = left.find(({ element, look, text }) => look !== element || gist(element) === text) ?? left[0];
  document.body.style.minHeight = "";
  if (!mark) return;
  const top = scrollY + mark.look.getBoundingClientRect().top - mark.box.top;
  // A page that has become shorter could not be scrolled that far.
  document.body.style.minHeight = top + innerHeight + "px";
  if (Math.abs(top - scrollY) >= 1) scrollTo(scrollX, top);
}

function show(fresh) {
  keepingPlace(() => {
    offline.hidden = true;
    document.title = fresh.title;
    for (const part of document.querySelectorAll("[data-live]")) morph(part, fresh.getElementById(part.id));
  });
}

function warn(problem) {
  const asOf = document.querySelector("#as-of time")?.textContent;
  const text = asOf ? "Stale: " + problem + " This is how things stood at " + asOf + "." : "Still trying: " + problem;
  if (!offline.hidden && offline.textContent === text) return;
  keepingPlace(() => {
    offline.textContent = text;
    offline.hidden = false;
  });
}

async function refresh() {
  if (paused || refreshing || document.hidden) return;
  refreshing = true;
  try {
    const response = await fetch(location.href, { cache: "no-store", signal: AbortSignal.timeout(3 * EVERY_MS) });
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
    if (!fresh.body.dataset.view) throw new Error("it answered HTTP " + response.status);
    if (fresh.body.dataset.view === view) show(fresh);
    else if (view === "waiting") location.reload();
    // The last picture is worth more than an error, so it stays.
    else warn(fresh.getElementById("refusal").textContent);
  } catch (error) {
    warn("cannot reach holdup (" + error.message + ").");
  } finally {
    refreshing = false;
  }
}

// Plain HTTP has no clipboard API except on localhost, so there the selected text is copied the old way.
async function copy(button) {
  const code = button.parentElement.querySelector("code");
  getSelection().selectAllChildren(code);
  const written = await navigator.clipboard?.writeText(code.textContent).then(() => true, () => false);
  const outcome = written || document.execCommand("copy") ? "Copied" : "Selected";
  const said = document.getElementById("said");
  button.firstChild.nodeValue = said.textContent = outcome;
  setTimeout(() => {
    button.firstChild.nodeValue = "Copy";
    said.textContent = "";
  }, 2000);
}

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-copy]")) copy(target);
});

pause?.addEventListener("click", () => {
  paused = !paused;
  pause.textContent = paused ? "Resume" : "Pause";
  refresh();
});

if (view !== "refusal") {
  document.addEventListener("visibilitychange", refresh);
  setInterval(refresh, view === "waiting" ? WAITING_MS : EVERY_MS);
}
`;
