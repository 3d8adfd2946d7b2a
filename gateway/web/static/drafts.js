// Saves what is typed into a markdown form until the form succeeds. Drafts are private to this tab and this user.

const owner = `draft ${document.body.dataset.user} `;

/** Hidden fields that are saved with a draft, so that the server can still detect a conflict or a duplicate submission. */
const savedHiddenFields = /^form_id$|version$|\.was$/;

/** @typedef {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} Control */

/**
 * @param {HTMLFormElement} form
 * @returns {Control[]}
 */
const keptControls = (form) =>
  /** @type {Control[]} */ ([...form.querySelectorAll("input, textarea, select")]).filter((control) => control.type !== "hidden" || savedHiddenFields.test(control.name));

/** @param {Element} control */
const hasText = (control) => /** @type {Control} */ (control).value !== "";

/** @param {HTMLFormElement} form */
function keepDraft(form) {
  const key = owner + form.getAttribute("action")?.split("?")[0];
  const controls = keptControls(form);
  const wasSent = form.querySelector("[data-sent]") !== null;
  const typed = () => JSON.stringify(controls.filter((control) => control.type !== "hidden").map((control) => control.value));
  const initialValues = typed();

  const save = () => {
    const isUnsaved = form.toggleAttribute("data-unsaved", wasSent || typed() !== initialValues);
    if (isUnsaved) sessionStorage.setItem(key, JSON.stringify(controls.map((control) => [control.name, control.value])));
    else sessionStorage.removeItem(key);
    excludeEditedFromBulk();
  };
  const discard = () => sessionStorage.removeItem(key);
  form.addEventListener("input", save);
  form.querySelector("[data-discard]")?.addEventListener("click", discard);

  const kept = sessionStorage.getItem(key);
  if (wasSent) return save();
  if (!kept) return;
  const values = new Map(/** @type {[string, string][]} */ (JSON.parse(kept)));
  for (const control of controls) control.value = values.get(control.name) ?? control.value;
  form.toggleAttribute("data-unsaved", true);
  for (const details of form.querySelectorAll("details")) details.open ||= [...details.querySelectorAll("textarea, input")].some(hasText);
  showRestoredNote(form, discard);
}

/**
 * @param {HTMLFormElement} form
 * @param {() => void} discard
 */
function showRestoredNote(form, discard) {
  const button = Object.assign(document.createElement("button"), { type: "button", className: "link danger", textContent: "Discard it" });
  button.addEventListener("click", () => {
    discard();
    location.reload();
  });
  const note = Object.assign(document.createElement("p"), { className: "hint", role: "status" });
  note.append("What you typed earlier is back. ", button);
  (form.querySelector("textarea") ?? form.querySelector(".field"))?.after(note);
}

/** Bulk approval sends no edits, so a write with unsaved edits cannot be selected for it. */
function excludeEditedFromBulk() {
  const drafts = Object.keys(sessionStorage).filter((key) => key.startsWith(owner));
  for (const box of document.querySelectorAll("input")) {
    if (box.name !== "selected" || box.type !== "checkbox") continue;
    box.disabled = drafts.some((key) => key.includes(box.value));
    box.checked &&= !box.disabled;
    box.title = box.disabled ? "You have edited this one. Open it to approve it." : "";
  }
}

const done = document.body.dataset.done;
if (done === "/sign-out") sessionStorage.clear();
if (done) sessionStorage.removeItem(owner + done);
if (document.body.dataset.user) {
  for (const form of document.forms) if (form.querySelector("textarea.markdown, .editor")) keepDraft(form);
}
excludeEditedFromBulk();
