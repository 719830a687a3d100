import { h } from "./dom.js";

export const playerName = ({ name, title, rating }) =>
  h(
    "span.player",
    title && h("b.title", title),
    h("bdi", { title: name }, name),
    rating && h("span.dim", rating),
  );
