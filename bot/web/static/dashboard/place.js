// The reader's place in the records, which a reload or Back from a game returns to.

/** `days` is the charts' period, `since` how far back the list goes, `opened` a game's id. */
export const place = { opponent: "", since: null, days: 30, ...history.state };

export function keep(changes) {
  history.replaceState(Object.assign(place, changes), "");
}
