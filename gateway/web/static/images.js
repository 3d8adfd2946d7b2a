// Uploads an image that is pasted, dropped or chosen, and puts it in the text. A failure leaves the text as it is.

const uploads = document.body.dataset.uploads;
const maxBytes = 10 << 20;

/**
 * @param {File} file
 * @returns {Promise<string>} the image's path
 */
async function upload(file) {
  if (file.size > maxBytes) throw new Error("It is larger than 10 MiB, which is the limit for an image.");
  if (file.size === 0) throw new Error("It is empty.");
  const headers = { "Content-Type": "application/octet-stream" };
  const response = await fetch(String(uploads), { method: "POST", headers, body: file }).catch(() => null);
  const answer = await response?.json().catch(() => null);
  if (!response?.ok) throw new Error(answer?.error?.message ?? "The server could not be reached. Try again.");
  return new URL(answer.url).pathname;
}

/** @param {HTMLTextAreaElement} editor */
function acceptImages(editor) {
  const picker = Object.assign(document.createElement("input"), { type: "file", multiple: true, accept: "image/png,image/jpeg,image/gif,image/webp" });
  const button = Object.assign(document.createElement("button"), { type: "button", className: "link", textContent: "Add an image" });
  const status = Object.assign(document.createElement("span"), { role: "status" });
  const line = Object.assign(document.createElement("p"), { className: "hint" });
  line.append(button, ", or paste or drop one. ", status);
  editor.after(line);

  /** @param {File[]} files */
  const add = async (files) => {
    const problems = [];
    for (const file of files) {
      Object.assign(status, { className: "", textContent: `Uploading ${file.name}…` });
      editor.setCustomValidity("Wait for the image to be uploaded.");
      try {
        const path = await upload(file);
        const at = editor.selectionEnd;
        editor.setRangeText(`${/(^|\n)$/.test(editor.value.slice(0, at)) ? "" : "\n"}![](${path})\n`, at, at, "end");
        editor.dispatchEvent(new Event("input", { bubbles: true }));
      } catch (error) {
        problems.push(`${file.name} was not added. ${/** @type {Error} */ (error).message}`);
      }
    }
    editor.setCustomValidity("");
    Object.assign(status, { className: "problem", textContent: problems.join(" ") });
  };

  button.addEventListener("click", () => picker.click());
  picker.addEventListener("change", () => add([...(picker.files ?? [])]).finally(() => (picker.value = "")));
  editor.addEventListener("paste", (event) => {
    // Text that is copied from a spreadsheet or a document comes with a picture of itself.
    const { files, types } = /** @type {DataTransfer} */ (event.clipboardData);
    if (files.length === 0 || (types.includes("text/plain") && types.includes("text/html"))) return;
    event.preventDefault();
    add([...files]);
  });
  editor.addEventListener("dragover", (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
  editor.addEventListener("drop", (event) => {
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    add([...event.dataTransfer.files]);
  });
}

for (const editor of document.querySelectorAll("textarea")) {
  if (uploads && editor.matches(".markdown:not([readonly])")) acceptImages(editor);
}
