"use strict";

// The cookie has the token now, so it need not stay in the address bar or the history.
if (new URLSearchParams(location.search).has("token")) history.replaceState(null, "", location.pathname);

const veil = document.querySelector("details.veil");
if (veil && location.hash) veil.open = true; // back from a verdict on a marker
const keepShown = document.querySelector("#keep-shown");
if (veil && keepShown) {
  keepShown.checked = sessionStorage.getItem("keep-shown") === "true";
  veil.open ||= keepShown.checked;
  keepShown.addEventListener("change", () => {
    sessionStorage.setItem("keep-shown", keepShown.checked);
    veil.open = keepShown.checked;
    keepShown.blur();
  });
  veil.addEventListener("toggle", () => veil.querySelector(".passage, mark")?.scrollIntoView({ block: "nearest" }));
}

// A second key, pressed before the next text has come, must not overrule the first.
let sent = false;
addEventListener("pageshow", () => (sent = false));
addEventListener("submit", (event) => {
  if (sent) event.preventDefault();
  sent = event.target.method === "post";
});

addEventListener("keydown", (event) => {
  if (event.key === "Escape") return document.activeElement.blur();
  const typing = event.target.matches("textarea, select, input");
  const pressing = event.key === " " && event.target.matches("button, summary");
  if (typing || pressing || event.ctrlKey || event.metaKey || event.altKey) return;
  // By what the key says, or else by where it is, for keyboards of other scripts.
  const names = [event.key, event.code.replace(/^(Key|Digit)/, "")].map((name) => name.toLowerCase());
  const controls = [...document.querySelectorAll("[data-key]")];
  const control = (/^[a-z0-9]$/.test(names[0]) ? names.slice(0, 1) : names)
    .map((name) => controls.find((one) => one.dataset.key === name))
    .find(Boolean);
  if (!control) return;
  event.preventDefault();
  if (control.matches("textarea")) control.focus();
  else if (!event.repeat) control.click();
});
