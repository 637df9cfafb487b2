// Every game as a card, by family.

import { aside, byId, el, fill, openPage, prose } from "./dom.js";
import { writeLink } from "./link.js";

const NUMBERS = ["zero", "one", "two", "three", "four", "five"];

/** With these, "connect four" finds Connect 4, and "bridg it" finds Bridg-it. */
function spellings(text) {
  const letters = text
    .toLowerCase()
    .replaceAll("&", "and")
    .replace(/[^\p{L}\d]/gu, "");
  return [letters, letters.replace(/\d/g, (digit) => NUMBERS[digit] ?? digit)];
}

export function showGallery(games, search) {
  openPage("gallery-page", "pencilzero");
  const own = games.filter((game) => !game.is_library);
  const puzzles = own.filter((game) => game.seats.length === 1).length;
  fill(byId("counts"), `${own.length - puzzles} games and ${puzzles} puzzles.`);
  const find = Object.assign(byId("find"), { value: search });
  find.oninput = () => {
    const fits = (game) =>
      [game.name, game.title, game.goal, game.family, ...game.other_names].some((text) =>
        spellings(find.value).some((words) => spellings(text).some((own) => own.includes(words))),
      );
    const shelves = families(games.filter(fits)).map(shelf);
    fill(byId("families"), shelves.length ? shelves : aside("No game goes by that name."));
  };
  find.oninput();
}

/** The largest family first, and puzzles last. */
function families(games) {
  const names = [...new Set(games.map((game) => game.family))];
  const rank = (family) => (family[0].seats.length === 1 ? 0 : family.length);
  return names
    .map((name) => games.filter((game) => game.family === name))
    .sort((one, other) => rank(other) - rank(one));
}

const shelf = (family) =>
  el(
    "section",
    {},
    el("h2", {}, family[0].family),
    el("div", { className: "cards" }, family.map(card)),
  );

function card(game) {
  const src = `pictures/${encodeURIComponent(game.name)}.svg`;
  return el(
    "a",
    { className: "card", href: writeLink({ game: game.name }) },
    el("img", { loading: "lazy", alt: "", src }),
    el("h3", {}, game.title, game.is_trained && el("small", {}, "trained")),
    el("p", { className: "goal" }, prose(game.goal)),
    aside(prose(game.rules.join(" "))),
  );
}
