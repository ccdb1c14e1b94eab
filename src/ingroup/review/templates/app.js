"use strict";

const BOUNCE = 250; // ms in which nobody reads a text, so that the same choice again was meant for the one before
const shownAt = Date.now();
const all = (selector) => [...document.querySelectorAll(selector)];

// The cookie has the token now, so it need not stay in the address bar or the history.
if (new URLSearchParams(location.search).has("token")) history.replaceState(null, "", location.pathname);

// The queue's address comes to name its text, so that Back and reloading show that text and no other.
const here = document.querySelector("[data-here]")?.dataset.here;
if (here && !new URLSearchParams(location.search).has("text")) history.replaceState(null, "", here + location.hash);
addEventListener("pageshow", (event) => event.persisted && location.reload());

// Masking

const veil = document.querySelector("details.veil");
const keepShown = document.querySelector("#keep-shown");
if (veil) {
  veil.addEventListener("toggle", () => {
    const hit = veil.querySelector("mark.hit");
    (hit ?? veil.querySelector(".passage, mark"))?.scrollIntoView({ block: hit ? "center" : "nearest" });
  });
  // The link or form that led here had it shown.
  veil.open ||= location.hash === "#shown" || veil.contains(document.getElementById(location.hash.slice(1)));
}
if (veil && keepShown) {
  keepShown.checked = sessionStorage.getItem("keep-shown") === "true";
  veil.open ||= keepShown.checked;
  keepShown.addEventListener("change", () => {
    sessionStorage.setItem("keep-shown", keepShown.checked);
    veil.open = keepShown.checked;
    keepShown.blur();
  });
}

for (const button of all("[data-copy]")) {
  button.addEventListener("click", () => {
    getSelection().selectAllChildren(document.getElementById(button.dataset.copy));
    if (document.execCommand("copy")) button.textContent = "Copied"; // navigator.clipboard needs HTTPS on a network
    button.blur();
  });
}

// Drafts: what is typed stays in the browser until it is saved.

const draftKey = (field) => `${document.body.dataset.owner} ${field.dataset.draft}`;
const isUnsaved = (field) => field.classList.toggle("unsaved", field.value !== field.defaultValue);
const keepDraft = (field) => isUnsaved(field) && localStorage.setItem(draftKey(field), field.value);

function dropDraft(field, saved) {
  field.defaultValue = saved;
  if (localStorage.getItem(draftKey(field)) === saved) localStorage.removeItem(draftKey(field));
}

for (const field of all("[data-draft]")) {
  field.value = localStorage.getItem(draftKey(field)) ?? field.defaultValue;
  isUnsaved(field);
  field.addEventListener("input", () => (isUnsaved(field) ? keepDraft(field) : localStorage.removeItem(draftKey(field))));
  addEventListener("pagehide", () => keepDraft(field)); // another tab may have written over it
}

// Saving: the page is left only once the case has the change, so a failure loses nothing.

const withdrawComplaints = () => all(".complaint").forEach((earlier) => earlier.remove());

function complain(form, message) {
  withdrawComplaints();
  const complaint = Object.assign(document.createElement("p"), { className: "complaint", textContent: message });
  complaint.setAttribute("role", "alert");
  form.append(complaint);
  complaint.scrollIntoView({ block: "nearest" });
}

// Gives the address to go to, or nothing if the change was not saved.
async function save(form, button) {
  const action = button?.getAttribute("formaction") ?? form.getAttribute("action");
  const body = new URLSearchParams(new FormData(form, button));
  const drafts = action === form.getAttribute("action") ? [...form.querySelectorAll("[data-draft]")] : [];
  withdrawComplaints();
  const sent = drafts.map((field) => field.value);
  try {
    const response = await fetch(action, { method: "POST", body, headers: { "X-Requested-With": "fetch" } });
    if (!response.ok) return complain(form, `Not saved. ${await response.text()}`);
    drafts.forEach((field, place) => dropDraft(field, sent[place]));
    return response.headers.get("Location");
  } catch {
    complain(form, "This may not have been saved: the app does not answer. What you typed is still here.");
  }
}

function go(address) {
  const next = new URL(address, location);
  const onlyScrolls = next.hash && next.pathname + next.search === location.pathname + location.search;
  location.assign(next);
  if (onlyScrolls) location.reload();
}

function isBounce(button) {
  if (button?.name !== "choice") return false;
  const isRepeat = sessionStorage.getItem("pressed") === button.value;
  sessionStorage.setItem("pressed", button.value);
  return isRepeat && Date.now() - shownAt < BOUNCE;
}

let saving = false; // a second key, pressed before the next text has come, must not overrule the first
addEventListener("submit", async (event) => {
  if (event.target.method !== "post") return;
  event.preventDefault();
  if (saving) return;
  if (isBounce(event.submitter)) return complain(event.target, "Taken for a double press, so this text is not decided.");
  saving = true;
  const address = await save(event.target, event.submitter);
  if (address) go(address);
  else saving = false;
});

for (const select of all("select[data-saves]")) {
  let saved = Promise.resolve();
  select.addEventListener("change", () => (saved = saved.then(() => save(select.form))));
}

// Keys

addEventListener("keydown", (event) => {
  if (event.key === "Escape") return document.activeElement.blur();
  const typing = event.target.matches("textarea, select, input");
  const pressing = event.key === " " && event.target.matches("button, summary");
  if (typing || pressing || event.ctrlKey || event.metaKey || event.altKey) return;
  // By what the key says, or else by where it is, for keyboards of other scripts.
  const names = [event.key, event.code.replace(/^(Key|Digit)/, "")].map((name) => name.toLowerCase());
  const control = (/^[a-z0-9]$/.test(names[0]) ? names.slice(0, 1) : names)
    .map((name) => all("[data-key]").find((one) => one.dataset.key === name))
    .find(Boolean);
  if (!control) return;
  event.preventDefault();
  if (control.name !== "choice") sessionStorage.removeItem("pressed");
  if (control.matches("textarea")) control.focus();
  else if (!event.repeat) control.click();
});
