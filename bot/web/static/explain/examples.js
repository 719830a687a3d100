// The examples' buttons, and the lesson of the one that is open.

import { byId, fill, h } from "../shared/dom.js";

const placement = (fen) => fen.split(/[ _]/)[0];

const examples = fetch(new URL("examples.json", import.meta.url))
  .then((response) => response.json())
  .then((all) => all.map((example) => ({ ...example, id: example.title.toLowerCase() })))
  // The page's own notice tells of a server that has gone.
  .catch(() => []);

export async function offerExamples(onPick) {
  for (const example of await examples) {
    const attributes = { onclick: () => onPick(example), "aria-pressed": false };
    byId("examples").append(h("button", attributes, example.title));
  }
}

/** A lesson is true only of its own position, and an old address may hold another. */
export async function findExample(id, fen) {
  const fits = (example) => example.id === id && placement(example.fen) === placement(fen);
  return id ? (await examples).find(fits) : undefined;
}

export function showLesson(example) {
  byId("lesson").hidden = !example;
  if (example) fill(byId("lesson"), h("b", `${example.title}. `), example.lesson);
  for (const button of byId("examples").querySelectorAll("button")) {
    button.ariaPressed = button.textContent === example?.title;
  }
}
