// A match lives in the page's address, as in #hex?env.size=7&seat=person&seat=3:minimax&moves=d4

export const PERSON = "person";

export function readLink(hash) {
  const [, game, query] = hash.match(/^#?([^?]*)\??(.*)$/s);
  const fields = new URLSearchParams(query);
  const options = [...fields].filter(([key]) => key.startsWith("env."));
  const number = (key) => (fields.has(key) ? Number(fields.get(key)) : undefined);
  return {
    game: new URLSearchParams(`game=${game}`).get("game"),
    options: Object.fromEntries(options.map(([key, value]) => [key.slice("env.".length), value])),
    instance: number("instance"),
    difficulty: number("difficulty"),
    position: fields.get("position") ?? undefined,
    to_move: number("to_move"),
    judge: fields.has("judge") ? readSeat(fields.get("judge")) : undefined,
    seats: fields.getAll("seat").map(readSeat),
    moves: fields.get("moves")?.split(" ").filter(Boolean) ?? [],
    shown: number("at"),
  };
}

export function writeLink({ game, options = {}, seats = [], moves = [], ...match }) {
  const fields = new URLSearchParams([
    ...Object.entries(options).map(([name, value]) => [`env.${name}`, value]),
    ...["instance", "difficulty"].filter((key) => match[key] >= 0).map((key) => [key, match[key]]),
    ...seats.map((seat) => ["seat", writeSeat(seat)]),
  ]);
  if (match.position !== undefined) fields.set("position", onOneLine(match.position));
  if (match.position !== undefined && match.to_move >= 0) fields.set("to_move", match.to_move);
  if (match.judge) fields.set("judge", writeSeat(match.judge));
  if (moves.length) fields.set("moves", moves.join(" "));
  if (match.shown < moves.length) fields.set("at", match.shown);
  const query = fields.toString().replace(/%(3A|2F|2C)/g, decodeURIComponent);
  return `#${encodeURIComponent(game)}${query && "?"}${query}`;
}

const onOneLine = (diagram) => (diagram.includes(":") ? diagram : diagram.replaceAll("\n", "/"));

function readSeat(text) {
  const [, strength = 3, agent] = text.match(/^(?:([1-5]):)?(.*)$/s);
  return { agent, strength: Number(strength) };
}

const writeSeat = ({ agent, strength }) => (agent === PERSON ? agent : `${strength}:${agent}`);
