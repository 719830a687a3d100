// The buttons and keys that step through a game.

import { byId } from "./dom.js";
import { lineFrom, pathTo } from "./tree.js";

const KEYS = {
  ArrowLeft: "back",
  ArrowRight: "forward",
  ArrowUp: "first",
  ArrowDown: "last",
  Home: "first",
  End: "last",
  f: "flip",
  F: "flip",
};

/** Whether the key is for the focused control. An empty field has no use for an arrow. */
function isTaken({ target, key }) {
  if (target.closest("dialog, [type=radio]")) return true;
  if (!target.matches("textarea, input:not([type=checkbox], [type=file])")) return false;
  return target.value !== "" || !key.startsWith("Arrow");
}

/** Returns the function to call with each node that is shown. */
export function stepper({ goTo, flip }) {
  let targets = {};
  const press = (id) => (id === "flip" ? flip() : targets[id] && goTo(targets[id]));
  for (const id of new Set(Object.values(KEYS))) byId(id).onclick = () => press(id);

  document.addEventListener("keydown", (event) => {
    const isChord = event.ctrlKey || event.metaKey || event.altKey;
    if (isChord || isTaken(event)) return;
    if (KEYS[event.key]) press(KEYS[event.key]);
    else if (event.key === "Enter" && event.target === document.body) byId("move").focus();
    else return;
    event.preventDefault();
  });

  return (node) => {
    const [back, forward] = [node.parent, node.children[0]];
    const [first, last] = [back && pathTo(node)[0], forward && lineFrom(node).at(-1)];
    targets = { first, back, forward, last };
    // A button that is really disabled would lose the focus.
    for (const [id, target] of Object.entries(targets)) byId(id).ariaDisabled = !target;
  };
}
