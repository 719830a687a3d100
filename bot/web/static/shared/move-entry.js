// Moving by keyboard. The text is only looked up among the server's legal steps.

import { fill, h } from "./dom.js";
import { Refusal, tell } from "./notices.js";
import { stepsNamed } from "./typed-move.js";

const either = new Intl.ListFormat("en-GB", { type: "disjunction" });

function refusal(steps, named) {
  if (!steps.length) return "you cannot move now";
  if (!named.length) return "that is not a legal move";
  return `that could be ${either.format(named.map(({ san }) => san).sort())}: say which`;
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
      const named = stepsNamed(await legal(), input.value);
      if (named.length) onLift?.(named);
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
    const named = stepsNamed(steps, text);
    if (named.length === 1) return onMove(named[0]);
    input.value ||= text;
    input.select();
    tell(input, new Refusal(refusal(steps, named)));
  });
}
