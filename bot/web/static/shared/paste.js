// Fields that hold one thing, a FEN or a game, which the next paste replaces.

/** The text of a paste or a drop. It is empty for a picture or a file. */
export const pastedText = (event) => (event.clipboardData ?? event.dataTransfer).getData("text");

export function replaceText(field, text) {
  // A field of one line would drop a line break, and join the words around it.
  field.value = field.matches("textarea") ? text : text.trim().replace(/\s+/g, " ");
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

export function replaceOnPaste(field, then) {
  field.onpaste = field.ondrop = (event) => {
    const text = pastedText(event);
    if (!text.trim()) return;
    event.preventDefault();
    replaceText(field, text);
    then?.();
  };
}
