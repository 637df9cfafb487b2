// A match lives in the page's address, as in #hex?env.size=7&seat=person&seat=3:minimax&moves=d4
// People keep these links, so a field may be added but never changed.

export const PERSON = "person";

export function readLink(hash) {
  const [, game, query] = hash.match(/^#?([^?]*)\??(.*)$/s);
  const fields = new URLSearchParams(query);
  const options = [...fields].filter(([key]) => key.startsWith("env."));
  const text = (key) => fields.get(key) ?? undefined;
  const number = (key) => (fields.has(key) ? Number(fields.get(key)) : undefined);
  return {
    game: new URLSearchParams(`game=${game}`).get("game"),
    options: Object.fromEntries(options.map(([key, value]) => [key.slice("env.".length), value])),
    instance: number("instance"),
    difficulty: number("difficulty"),
    position: text("position"),
    to_move: number("to_move"),
    judge: fields.has("judge") ? readSeat(fields.get("judge")) : undefined,
    seats: fields.getAll("seat").map(readSeat),
    players: fields.getAll("player"),
    moves: text("moves")?.split(" ").filter(Boolean) ?? [],
    shown: Number.isInteger(number("at")) && number("at") >= 0 ? number("at") : undefined,
    resigned: number("resigned"),
    cause: text("cause"),
    // An agent must not play on from the position that a link was made to show.
    isPaused: Boolean(text("paused") || text("moves") || text("position")),
    draft: text("draft"),
    draft_to_move: number("draft_to_move"),
  };
}

export function writeLink({ game, options = {}, seats = [], players = [], moves = [], ...match }) {
  const fields = [
    ...Object.entries(options).map(([name, value]) => [`env.${name}`, value]),
    ["instance", match.instance],
    ["difficulty", match.difficulty],
    ...seats.map((seat) => ["seat", writeSeat(seat)]),
    ...players.map((name) => ["player", name]),
    ["position", match.position && onOneLine(match.position)],
    ["to_move", match.position && match.to_move],
    ["judge", match.judge && writeSeat(match.judge)],
    ["moves", moves.join(" ") || undefined],
    ["at", match.shown < moves.length ? match.shown : undefined],
    ["resigned", match.resigned],
    ["cause", match.cause],
    ["paused", match.isPaused ? 1 : undefined],
    ["draft", match.draft && onOneLine(match.draft)],
    ["draft_to_move", match.draft && match.draft_to_move],
  ];
  const given = new URLSearchParams(fields.filter(([, value]) => (value ?? null) !== null));
  const query = given.toString().replace(/%(3A|2F|2C)/g, decodeURIComponent);
  return `#${encodeURIComponent(game)}${query && "?"}${query}`;
}

const onOneLine = (diagram) => (diagram.includes(":") ? diagram : diagram.replaceAll("\n", "/"));

function readSeat(text) {
  const [, strength = 3, agent] = text.match(/^(?:([1-5]):)?(.*)$/s);
  return { agent, strength: Number(strength) };
}

const writeSeat = ({ agent, strength }) => (agent === PERSON ? agent : `${strength}:${agent}`);
