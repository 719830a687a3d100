// Moving by keyboard. The text is only looked up among the server's legal steps.

import { fill, h } from "./dom.js";
import { Refusal, tell } from "./notices.js";

const bare = (text) => text.replace(/[\sx=+#!?-]/g, "").replaceAll("0", "O");

/** `bc4` is the pawn's move if there is one, and else the bishop's. */
function find(legal, text) {
  const exact = legal.filter((step) => bare(step.san) === bare(text));
  const spellings = ({ san, uci, targets }) => [
    bare(san).toLowerCase(),
    ...targets.map((target) => uci.slice(0, 2) + target + uci.slice(4)),
  ];
  return exact[0] ?? legal.find((step) => spellings(step).includes(bare(text).toLowerCase()));
}

export function moveEntry(form, { legal, onMove, onLift }) {
  const input = h("input", {
    id: "move",
    placeholder: "Type a move, such as Nf3",
    "aria-label": "Type a move",
    "aria-describedby": "move-message",
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: false,
    oninput: async () => {
      tell(input);
      const step = find(await legal(), input.value);
      if (step) onLift?.([step]);
    },
    onkeydown: (event) => event.key === "Escape" && input.blur(),
  });
  fill(form, input, h("p.message", { id: "move-message", role: "status" }));
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const text = input.value.trim();
    if (!text) return;
    input.value = "";
    const steps = await legal();
    const step = find(steps, text);
    if (step) return onMove(step);
    input.value ||= text;
    input.select();
    tell(input, new Refusal(steps.length ? "that is not a legal move" : "you cannot move now"));
  });
}
