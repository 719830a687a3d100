const UNITS = [
  ["hour", 3600],
  ["minute", 60],
];
const relative = new Intl.RelativeTimeFormat("en");

/** "in 3 hours" or "5 minutes ago". Both moments are the server's, whose clock may not be ours. */
export function fromNow(moment, now) {
  const [unit, size] = UNITS.find(([, seconds]) => Math.abs(moment - now) >= seconds) ?? [];
  if (unit) return relative.format(Math.round((moment - now) / size), unit);
  return moment > now ? "within a minute" : "just now";
}

export const dateText = (moment, parts) => new Date(moment * 1000).toLocaleString("en-GB", parts);
