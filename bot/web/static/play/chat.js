import { byId, fill, h, refill } from "../shared/dom.js";
import { toast } from "../shared/notices.js";

const DURING = ["!help", "!why", "!threat", "!hint", "!eval", "!easier", "!harder"];
const AFTER = ["!review"];
const COACHING = ["!why", "!threat", "!hint", "!review"];

/** Returns the function to call with each state of the game. */
export function chat(say) {
  const [log, form] = [byId("chat"), byId("say")];
  const command = (text) => h("button", { onclick: () => say(text).catch(toast) }, text);
  form.onsubmit = (event) => {
    event.preventDefault();
    const text = form.elements.text.value.trim();
    if (text) say(text).then(() => form.reset(), toast);
  };

  let shown = {};
  return (game) => {
    if (game?.id !== shown.id) fill(log);
    const from = game && game.id === shown.id ? shown.next : 0;
    const fresh = game?.chat.filter((line) => line.number >= from) ?? [];
    // Only new lines are added, or a screen reader would read them all again.
    for (const { speaker, text } of fresh) {
      log.append(speaker ? h("p", h("b", speaker), " ", h("bdi", text)) : h("p.event", text));
      log.scrollTop = log.scrollHeight;
    }
    shown = { id: game?.id, next: fresh.length ? fresh.at(-1).number + 1 : from };
    const isOffered = (text) => !game || game.can_explain || !COACHING.includes(text);
    refill(byId("commands"), (game?.ending ? AFTER : DURING).filter(isOffered).map(command));
    for (const control of byId("commands").children) control.disabled = !game;
    // After a game, the bot listens for nothing but `!review`.
    form.elements.text.disabled = !game || Boolean(game.ending);
  };
}
