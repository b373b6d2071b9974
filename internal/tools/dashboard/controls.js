// Keeps the page, the controls and the URL in step. The server draws everything.
"use strict";

const form = document.querySelector("form");
const main = document.querySelector("main");
const download = document.querySelector("#download");
const refreshMilliseconds = 60_000;
const typingMilliseconds = 600;

let request = new AbortController();
let timer = setTimeout(refresh, refreshMilliseconds);

/** Fetches the view that the URL holds, and shows it in place of the current one. */
async function show() {
  clearTimeout(timer);
  request.abort();
  request = new AbortController();
  const { signal } = request;
  const start = performance.now();
  try {
    // A URL with a password in it cannot be fetched, so this one is built from its parts.
    const response = await fetch(location.origin + location.pathname + location.search, { signal });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    main.replaceChildren(...page.querySelector("main").childNodes);
    download.setAttribute("href", page.querySelector("#download").getAttribute("href"));
    for (const { name, value } of page.querySelector("form").elements) {
      const control = form.elements[name];
      if (control && control.value !== value) control.value = value;
    }
  } catch {
    if (signal.aborted) return;
    const note = Object.assign(document.createElement("p"), { className: "note", textContent: "The dashboard does not answer." });
    main.replaceChildren(note);
  }
  main.removeAttribute("aria-busy");
  // A view that is slow to count is refreshed less often.
  timer = setTimeout(refresh, Math.max(refreshMilliseconds, 20 * (performance.now() - start)));
}

/** Counts again, unless nobody is looking or the reader is in the middle of a table. */
function refresh() {
  if (document.hidden || main.querySelector(".scroll:hover, :focus")) {
    timer = setTimeout(refresh, refreshMilliseconds / 10);
  } else {
    show();
  }
}

/** Puts the controls' values in the URL. A range such as the last 30 days leaves the dates out, so a bookmark stays current. */
function apply() {
  const query = new URLSearchParams(new FormData(form));
  for (const name of query.get("range") === "dates" ? ["range"] : ["from", "to"]) query.delete(name);
  history.pushState(null, "", `?${query}`);
  main.setAttribute("aria-busy", "true");
  show();
}

form.addEventListener("change", ({ target }) => {
  if (target.type !== "date") return apply();
  // A date changes with each digit that is typed.
  form.elements.range.value = "dates";
  clearTimeout(timer);
  if (target.value >= "1000") timer = setTimeout(apply, typingMilliseconds);
});
addEventListener("popstate", show);
