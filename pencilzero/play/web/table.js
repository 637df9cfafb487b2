// One match: its moves, whose turn it is, and the controls around the board.

import { ask } from "./api.js";
import { Board } from "./board.js";
import { Coach } from "./coach.js";
import { byId, el, fill, openPage, prose } from "./dom.js";
import { aboutAgents, agentTitle, optionFields, rulesText, seatRow } from "./forms.js";
import { PERSON, writeLink } from "./link.js";
import { result } from "./reports.js";

const SHORTCUTS = {
  u: "undo",
  h: "hint",
  a: "analyse",
  r: "review",
  n: "restart",
  ",": "back",
  ".": "forward",
};
const SHORTEST_TURN_MS = 350; // or an agent's reply would hide the move before it
const PATIENCE_MS = 1200;
const FRESH_MATCH = { instance: undefined, difficulty: undefined, moves: [], shown: 0 };

export class Table {
  constructor(game, match) {
    openPage("table-page", `${game.title} · pencilzero`);
    Object.assign(this, { game, match, movers: [], isPaused: false, coach: new Coach(this) });
    if (!(match.shown >= 0 && match.shown <= match.moves.length)) match.shown = match.moves.length;
    this.board = new Board(byId("board"), byId("extra-moves"), {
      onMove: (move) => this.play({ moves: [...this.position().moves, move] }),
      onMiss: () => this.notify("No legal move starts there."),
    });
    fill(byId("title"), game.title);
    fill(byId("goal"), prose(game.goal));
    fill(byId("rules"), rulesText(game));
    this.showOptions(match.options);
    byId("setup").hidden = !game.options.length;
    byId("fresh").hidden = !game.has_generator;
    byId("difficulty").value = match.difficulty ?? 50;
    this.listen();
    this.start(match);
  }

  listen() {
    const { coach } = this;
    const actions = {
      undo: () => this.undo(),
      hint: () => this.report(coach.hint(this.work.signal)),
      analyse: () => coach.toggleAnalysis(),
      review: () => this.report(coach.review()),
      pause: () => this.pause(!this.isPaused),
      restart: () => this.restart(),
      generate: () => this.generate(),
      share: () => this.share(),
      back: () => this.goTo(this.match.shown - 1),
      forward: () => this.goTo(this.match.shown + 1),
    };
    for (const [id, action] of Object.entries(actions)) byId(id).onclick = action;
    byId("options").onsubmit = (event) => event.preventDefault();
    byId("typing").onsubmit = (event) => {
      event.preventDefault();
      if (this.board.isPlayable) this.play({ typed: byId("typed").value });
    };
    document.onkeydown = (event) => {
      const isTaken = event.ctrlKey || event.metaKey || event.altKey;
      const button = byId(SHORTCUTS[event.key.toLowerCase()]);
      if (!isTaken && !event.target.matches("input, select, textarea") && !button?.hidden)
        button?.click();
    };
  }

  close() {
    this.work?.abort();
    this.coach.forget();
    document.onkeydown = null;
  }

  /** What the server needs to know the position after some of the moves. */
  position(moveCount = this.match.shown, match = this.match) {
    const { options, instance, difficulty, moves } = match;
    return {
      game: this.game.name,
      options,
      instance,
      difficulty,
      moves: moves.slice(0, moveCount),
    };
  }

  /** Do one piece of work at a time: whatever was under way is dropped. */
  async attempt(task) {
    this.work?.abort();
    const { signal } = (this.work = new AbortController());
    byId("board").ariaBusy = true;
    await this.report(task(signal));
    if (signal.aborted) return;
    if (this.view && this.isAgentsTurn) this.stall();
    byId("board").ariaBusy = false;
  }

  /** A failure has cut an agent's turn short. Keep its message, and offer to resume. */
  stall() {
    const message = [...byId("notice").childNodes];
    this.isPaused = true;
    this.draw(this.view);
    fill(byId("notice"), message);
  }

  async report(promise) {
    await promise.catch((error) => error.name === "AbortError" || this.notify(error.message));
  }

  notify(message, mood = "") {
    fill(byId("notice"), prose(message)).className = mood;
  }

  /** Begin again with some of the match changed. If the server refuses, nothing changes. */
  start(changes) {
    const match = { ...this.match, ...changes };
    this.attempt(async (signal) => {
      const question = this.position(match.moves.length, match);
      const excuse = "Getting ready. A game is compiled the first time it is played…";
      const timer = setTimeout(() => signal.aborted || this.notify(excuse, "calm"), PATIENCE_MS);
      const [offer, end] = await Promise.all([
        ask("agents", question, signal),
        ask("position", question, signal),
      ]).finally(() => clearTimeout(timer));
      this.match = match;
      this.isPaused = false;
      this.seat(offer);
      this.record(end);
      await this.proceed(signal, match.shown === match.moves.length ? end : null);
    });
  }

  /** Keep the players that still fit. One who was never chosen is `best`. */
  seat(offer) {
    if (JSON.stringify(offer) === JSON.stringify(this.offer)) return;
    const agents = [{ name: PERSON }, ...offer.agents];
    const usual = (seat) => ({ agent: agents[seat ? 1 : 0].name, strength: 3 });
    const seats = this.game.seats.map((_, place) => {
      const seat = this.match.seats[place];
      const fits = agents.some(({ name }) => name === seat?.agent);
      return fits ? seat : { ...usual(seat ? 1 : place), strength: seat?.strength ?? 3 };
    });
    this.offer = offer;
    this.match.seats = seats;
    const row = (name, place) => seatRow(name, seats[place], agents, () => this.show());
    fill(byId("seats"), this.game.seats.map(row));
    this.coach.hire(offer.agents);
  }

  /** The form keeps options that the server refused, as the next change may make them right. */
  showOptions(given) {
    const options = { ...given };
    const change = (option, text) => {
      options[option.name] = text;
      if (text === option.default || text === "") delete options[option.name];
      this.start({ ...FRESH_MATCH, options: { ...options } });
    };
    fill(byId("options"), optionFields(this.game, options, change));
  }

  /** After a link that the server refused, none of it is kept. */
  restart() {
    this.showOptions(this.view ? this.match.options : {});
    this.start(this.view ? { moves: [], shown: 0 } : { ...FRESH_MATCH, options: {} });
  }

  generate() {
    const instance = Math.floor(Math.random() * 1e6);
    this.start({ instance, difficulty: byId("difficulty").valueAsNumber, moves: [], shown: 0 });
  }

  play(moves) {
    this.attempt(async (signal) => {
      const view = await ask("position", { ...this.position(), ...moves }, signal);
      byId("typed").value = "";
      this.isPaused &&= this.hasNoPerson;
      this.match.shown = view.moves.length;
      this.record(view);
      await this.proceed(signal, view);
    });
  }

  /** Take the view's moves as the whole game. */
  record({ moves, movers, returns }) {
    Object.assign(this, { movers, isFinished: Boolean(returns) });
    this.match.moves = moves;
    this.coach.forget();
  }

  /** Take back moves up to and including a person's last. */
  undo() {
    const isPersons = (seat) => this.match.seats[seat].agent === PERSON;
    const place = this.movers.slice(0, this.match.shown).findLastIndex(isPersons);
    this.isPaused = place < 0;
    const moves = this.match.moves.slice(0, place < 0 ? this.match.shown - 1 : place);
    this.match.shown = moves.length;
    this.record({ moves, movers: this.movers.slice(0, moves.length) });
    this.show();
  }

  goTo(moveCount) {
    this.match.shown = Math.max(0, Math.min(moveCount, this.match.moves.length));
    this.show();
  }

  pause(isPaused) {
    this.isPaused = isPaused;
    this.goTo(isPaused ? this.match.shown : Infinity);
  }

  async share() {
    // The clipboard is closed to pages that come from another machine without HTTPS.
    const isCopied = await navigator.clipboard?.writeText(location.href).then(
      () => true,
      () => false,
    );
    this.notify(
      isCopied ? "Copied. The link restores this position." : `\`${location.href}\``,
      "calm",
    );
  }

  show() {
    if (this.offer) this.attempt((signal) => this.proceed(signal));
  }

  get hasNoPerson() {
    return this.match.seats.every(({ agent }) => agent !== PERSON);
  }

  get isAgentsTurn() {
    const { match, view } = this;
    const isLive = !view.returns && !this.isPaused && match.shown === match.moves.length;
    return isLive && match.seats[view.to_move].agent !== PERSON;
  }

  /** Draw the position, and let agents move until a person must. */
  async proceed(signal, view) {
    this.draw(view ?? (await ask("position", this.position(), signal)));
    while (this.isAgentsTurn) {
      const seat = this.match.seats[this.view.to_move];
      const [{ move }] = await Promise.all([
        ask("move", { ...this.position(), ...seat }, signal),
        new Promise((resolve) => setTimeout(resolve, SHORTEST_TURN_MS)),
        this.hasNoPerson && this.coach.comment(signal),
      ]);
      const after = await ask(
        "position",
        { ...this.position(), moves: [...this.match.moves, move] },
        signal,
      );
      this.match.shown = after.moves.length;
      this.record(after);
      this.draw(after);
    }
    await this.coach.comment(signal);
  }

  draw(view) {
    const { match } = this;
    this.view = view;
    history.replaceState(null, "", writeLink({ ...match, game: this.game.name }));
    this.board.show(view, !view.returns && !this.isAgentsTurn);
    fill(byId("about-agents"), aboutAgents(this.game, match.seats, this.offer));
    fill(byId("caption"), view.caption);
    fill(byId("status"), this.status()).className = view.returns ? "over" : "";
    this.notify("");
    byId("findings").ariaBusy = true;
    this.listMoves();
    byId("undo").disabled = byId("back").disabled = match.shown === 0;
    byId("forward").disabled = match.shown === match.moves.length;
    byId("hint").disabled = Boolean(view.returns) || this.isAgentsTurn;
    byId("review").hidden = !this.isFinished;
    fill(byId("pause"), this.isPaused ? "Resume" : "Pause").hidden =
      this.isFinished || !(this.isPaused || this.hasNoPerson);
  }

  status() {
    const { game, match, view } = this;
    if (view.returns) return result(game.seats, view.returns);
    const name = game.seats[view.to_move];
    const { agent } = match.seats[view.to_move];
    if (this.isAgentsTurn) return `${name} (${agentTitle(agent)}) is thinking…`;
    const isAlone = match.seats.filter((seat) => seat.agent === PERSON).length === 1;
    if (game.seats.length === 1) return "Your move";
    return isAlone && agent === PERSON ? `Your move, ${name}` : `${name} to move`;
  }

  listMoves() {
    const entry = (move, place) => {
      const isMistake = this.coach.verdicts[place]?.is_mistake;
      const button = el("button", {
        className: `plain${isMistake ? " mistake" : ""}`,
        ariaCurrent: place + 1 === this.match.shown,
        title: this.game.seats[this.movers[place]],
        tabIndex: -1,
        onclick: () => this.goTo(isMistake ? place : place + 1),
      });
      return el("li", {}, fill(button, move, isMistake && "?"));
    };
    const list = fill(byId("moves"), this.match.moves.map(entry));
    const current = list.querySelector("[aria-current=true]");
    list.scrollTop = current ? current.offsetTop - list.clientHeight / 2 : 0;
  }
}
