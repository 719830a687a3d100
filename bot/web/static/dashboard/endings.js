// How a game ended, from the bot's side.

const RESULTS = { win: "Won", loss: "Lost", draw: "Drawn", aborted: "Aborted" };
const CAUSES = {
  mate: "by checkmate",
  variantEnd: "by the variant's rule",
  resign: "by resignation",
  outoftime: "on time",
  timeout: "by abandonment",
  stalemate: "by stalemate",
  noStart: "with no first move",
  insufficientMaterialClaim: "by insufficient material",
};

export const resultWord = (result) => RESULTS[result] ?? "Ended";
export const causeOf = (status) => CAUSES[status] ?? "";
