// Progressive enhancements. Every page works without them.

/**
 * @param {string} selector
 * @returns {HTMLElement[]}
 */
const all = (selector) => [...document.querySelectorAll(selector)].filter((element) => element instanceof HTMLElement);

/**
 * A key presses the element that has it as data-key, and Ctrl+Enter sends the form that is being typed in.
 * @param {KeyboardEvent} event
 */
function pressShortcut(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  const typing = target.matches("input:not([type=checkbox]), textarea, select");
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && typing) {
    /** @type {HTMLElement | null | undefined} */ (target.closest("form")?.querySelector("button:not([type=button])"))?.click();
  } else if (event.key === "Escape") {
    // An editor with unsaved changes stays open, because they would still be submitted.
    if (!target.closest("[data-unsaved]")) target.closest("details")?.removeAttribute("open");
    target.blur();
  }
  // A key that is held down must not approve one write after another.
  if (typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  // Caps Lock must not turn "approve" into "approve all that are ticked".
  const key = event.shiftKey ? event.key.toUpperCase() : event.key.toLowerCase();
  const element = all("[data-key]").find((candidate) => candidate.dataset.key === key && candidate.checkVisibility());
  if (!element) return;
  event.preventDefault();
  element.focus();
  element.click();
  if (element.matches("details[open] > summary")) {
    /** @type {HTMLElement | null | undefined} */ (element.parentElement?.querySelector("input:not([type=hidden]), textarea"))?.focus();
  }
}

/**
 * Shows likely answers while a title is typed.
 * @param {HTMLElement} box
 */
function suggestAnswers(box) {
  const title = /** @type {HTMLInputElement} */ (box.closest("form")?.elements.namedItem("title"));
  let debounceTimer = 0;
  let latest = new AbortController();
  const suggest = async () => {
    latest.abort();
    latest = new AbortController();
    const question = title.value.trim();
    if (question.length < 3) return box.replaceChildren();
    try {
      const response = await fetch(`${box.dataset.suggestions}?${new URLSearchParams({ question })}`, { signal: latest.signal, redirect: "error" });
      // The server has escaped it, as it does a whole page.
      if (response.ok) box.innerHTML = await response.text();
    } catch {
      // The request was superseded or failed. Suggestions are optional.
    }
  };
  title.addEventListener("input", () => {
    clearTimeout(debounceTimer);
    debounceTimer = setTimeout(suggest, 250);
  });
}

/**
 * Adds a suggested tag to those that are typed.
 * @param {MouseEvent} event
 */
function addTag({ target }) {
  if (!(target instanceof HTMLButtonElement) || !target.dataset.addTag) return;
  const input = /** @type {HTMLInputElement} */ (target.form?.elements.namedItem("tags"));
  const separator = input.value.includes(",") ? ", " : " ";
  const typed = input.value.split(separator.trim() || /\s/).map((tag) => tag.trim()).filter(Boolean);
  input.value = [...new Set([...typed, target.dataset.addTag])].join(separator);
  input.dispatchEvent(new Event("input", { bubbles: true }));
}

/** The server never sees a fragment, so a link to a post on another page of a long thread is followed from here. */
function findLinkedPost() {
  const id = location.hash.match(/^#post-([0-9a-f-]{36})$/)?.[1];
  const thread = all("[data-thread]")[0];
  if (id && thread && !document.getElementById(`post-${id}`) && new URLSearchParams(location.search).get("cursor") !== id) {
    location.replace(`${thread.dataset.thread}?cursor=${id}#post-${id}`);
  }
}

/**
 * Keeps the ticks and the open item in view while a moderator moves from one approval's page to the next.
 * @param {HTMLElement} queue
 */
function rememberTicks(queue) {
  const boxes = [...queue.querySelectorAll("input")].filter((input) => input.name === "selected");
  const remember = () => sessionStorage.setItem("ticked", boxes.filter((box) => box.checked).map((box) => box.value).join());
  for (const box of boxes) box.checked ||= Boolean(sessionStorage.getItem("ticked")?.includes(box.value));
  queue.addEventListener("change", remember);
  queue.querySelector("[data-select-all]")?.addEventListener("click", () => {
    const plain = boxes.filter((box) => !box.disabled && !("needsALook" in box.dataset));
    const tick = plain.some((box) => !box.checked);
    for (const box of tick ? plain : boxes) box.checked = tick;
    remember();
  });
  const open = /** @type {HTMLElement | null} */ (queue.querySelector("[aria-current]"));
  open?.parentElement?.scrollTo(0, open.offsetTop - 2 * open.offsetHeight);
}

/** @param {HTMLElement} button */
function copyOnClick(button) {
  button.hidden = !navigator.clipboard;
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(button.previousElementSibling?.textContent ?? "");
    button.textContent = "Copied";
  });
}

for (const element of all("[data-with-script], [data-select-all]")) element.hidden = false;
all("[data-suggestions]").forEach(suggestAnswers);
all("[data-copy]").forEach(copyOnClick);
all(".queue").forEach(rememberTicks);
document.addEventListener("keydown", pressShortcut);
document.addEventListener("click", addTag);
addEventListener("hashchange", findLinkedPost);
findLinkedPost();
