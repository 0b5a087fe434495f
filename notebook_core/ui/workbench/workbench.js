// What Streamlit's widgets cannot do: save while typing, copy at a click, and report a click within a table.
const PAUSE_MS = 700;

// The text area with typing that has not been sent. It outlives a rerun of the function below.
let unsent = null;
let timer;

export default function ({ data, setTriggerValue }) {
  const listeners = new AbortController();
  const listen = (target, name, handle) =>
    target.addEventListener(name, handle, { capture: true, signal: listeners.signal });

  // A text area sends its text only when it loses focus, or at Ctrl+Enter.
  const send = () => {
    unsent?.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", keyCode: 13, ctrlKey: true, bubbles: true }));
    unsent = null;
  };
  listen(document, "input", ({ target }) => {
    if (!target.matches?.(".st-key-autosave textarea")) return;
    unsent = target;
    clearTimeout(timer);
    timer = setTimeout(send, PAUSE_MS);
  });
  listen(window, "beforeunload", (event) => {
    if (unsent) event.preventDefault();
    send();
  });

  listen(document, "click", (event) => {
    const cell = event.target.closest?.('a[href^="#cell-"]');
    if (cell) {
      event.preventDefault();
      event.stopPropagation();
      setTriggerValue("cell", cell.getAttribute("href").slice("#cell-".length));
    }
    if (event.target.closest?.(".st-key-copy button:enabled")) copy(data.copied);
  });
  return () => listeners.abort();
}

function copy(text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  // Browsers offer the clipboard only to localhost and HTTPS.
  const box = Object.assign(document.body.appendChild(document.createElement("textarea")), { value: text });
  box.select();
  document.execCommand("copy");
  box.remove();
}
