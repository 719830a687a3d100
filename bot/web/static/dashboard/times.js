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

/** "UTC+05:30" for an `offset` of "+0530", or nothing if that is this browser's own. */
export function zoneText(offset) {
  const [sign, hours, minutes] = [offset[0], offset.slice(1, 3), offset.slice(3, 5)];
  const ahead = Number(`${sign}1`) * (60 * Number(hours) + Number(minutes));
  if (ahead === -new Date().getTimezoneOffset()) return "";
  return ahead ? `UTC${sign}${hours}:${minutes}` : "UTC";
}

export const dateText = (moment, parts) => new Date(moment * 1000).toLocaleString("en-GB", parts);
