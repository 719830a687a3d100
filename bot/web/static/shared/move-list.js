// The main line in two columns, interrupted by its variations.

import { h, refill, reveal } from "./dom.js";
import { glyph, isWhites, moveNumber, numbered } from "./format.js";
import { lineFrom } from "./tree.js";

export function showMoves(element, root, current, onPick) {
  // The arrow keys reach every move, so Tab need not stop at each.
  const button = (node, text) =>
    h(
      `button.${node.review?.judgement ?? ""}`,
      { tabindex: -1, "aria-current": node === current, onclick: () => onPick(node) },
      text + glyph(node),
    );

  const variation = (first) =>
    lineFrom(first).map((node) => {
      const others = node === first ? [] : node.parent.children.slice(1);
      const nested = others.map((other) => h("span.nested", variation(other)));
      return [button(node, numbered(node, node === first)), nested];
    });

  const cells = [];
  let startsRow = true;
  for (const node of lineFrom(root).slice(1)) {
    if (isWhites(node) || startsRow) cells.push(h("span.number", moveNumber(node)));
    if (!isWhites(node) && startsRow) cells.push(h("span", "…"));
    cells.push(button(node, node.san));
    const variations = node.parent.children.slice(1).map((other) => h("p", variation(other)));
    startsRow = variations.length > 0;
    if (startsRow) cells.push(h("div.variations", variations));
  }
  reveal(refill(element, cells), "[aria-current=true]");
}
