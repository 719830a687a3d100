// Only the start of a long text or file goes to the server, which reads its first game.

import { Refusal } from "../shared/notices.js";

// One more than the server looks at, so that it knows that the text goes on.
const SENT_CHARACTERS = 200_001;
const SENT_BYTES = 5 * 200_000;

export const startOf = (text) =>
  [...text.slice(0, 2 * SENT_CHARACTERS)].slice(0, SENT_CHARACTERS).join("");

/** In Base64, since the server tells the encoding. */
export async function startOfFile(file) {
  try {
    const bytes = new Uint8Array(await file.slice(0, SENT_BYTES).arrayBuffer());
    // Two bytes below 128 that end on an even length split no character of UTF-8 or UTF-16.
    const endsCharacter = (byte, at) => at % 2 === 1 && byte < 128 && bytes[at - 1] < 128;
    const end = file.size > SENT_BYTES ? bytes.findLastIndex(endsCharacter) + 1 : bytes.length;
    return btoa(Array.from(bytes.subarray(0, end), (byte) => String.fromCharCode(byte)).join(""));
  } catch {
    throw new Refusal("the file cannot be read");
  }
}

/** Calls `take` with a file that is dropped anywhere on the page. */
export function onFileDropped(take) {
  const holdsFile = (event) => event.dataTransfer.types.includes("Files");
  addEventListener("dragover", (event) => holdsFile(event) && event.preventDefault());
  addEventListener("drop", (event) => {
    if (!holdsFile(event)) return;
    event.preventDefault();
    take(event.dataTransfer.files[0]);
  });
}
