// A game as a tree of the server's steps. A node's first child continues its line.

export const plant = (step) => ({ ...step, parent: null, children: [] });

export function grow(parent, step) {
  const known = parent.children.find((child) => child.uci === step.uci);
  if (known) return known;
  const child = { ...plant(step), parent };
  parent.children.push(child);
  return child;
}

/** Returns the last node. */
export const growAll = (parent, steps) => steps.reduce((node, step) => grow(node, step), parent);

/** From the root to `node`. */
export function pathTo(node) {
  const path = [];
  for (let at = node; at; at = at.parent) path.push(at);
  return path.reverse();
}

/** From `node` to the end of its line. */
export function lineFrom(node) {
  const line = [];
  for (let at = node; at; at = at.children[0]) line.push(at);
  return line;
}

/** The end of each line: the main line's first, and each variation's after that of its parent. */
export function leavesOf(root) {
  const [leaves, waiting] = [[], [root]];
  while (waiting.length) {
    const node = waiting.pop();
    if (node.children.length) waiting.push(...node.children.toReversed());
    else leaves.push(node);
  }
  return leaves;
}

export const movesOf = (nodes) => nodes.flatMap((node) => node.uci ?? []).join(" ");
