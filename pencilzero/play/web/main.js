// Show the gallery or a game, whichever the address names.

import { ask } from "./api.js";
import { aside, byId, fill } from "./dom.js";
import { showGallery } from "./gallery.js";
import { readLink } from "./link.js";
import { showGame } from "./page.js";

let table = null;

function route(games) {
  const match = readLink(location.hash);
  const game = games.find(({ name }) => name === match.game.toLowerCase());
  table?.close();
  table = game ? showGame(game, match) : null;
  byId("to-gallery").hidden = !game;
  if (!game) showGallery(games, match.game);
}

try {
  const games = await ask("games");
  window.addEventListener("hashchange", () => route(games));
  route(games);
} catch (error) {
  fill(document.querySelector("main"), aside(error.message));
}
