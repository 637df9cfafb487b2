// One match: its moves, whose turn it is, and the controls around the board.

import { ask } from "./api.js";
import { Board } from "./board.js";
import { Coach } from "./coach.js";
import { byId, el, fill, inked, openPage, prose } from "./dom.js";
import { Editor } from "./editor.js";
import { aboutAgents, agentTitle, rulesText, seatRow } from "./forms.js";
import { PERSON, writeLink } from "./link.js";
import { Options } from "./options.js";
import { offerRecords } from "./records.js";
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
const SLOW_MOVE_MS = 250;
const USUAL_START = {
  instance: undefined,
  difficulty: undefined,
  position: undefined,
  to_move: undefined,
};

export class Table {
  constructor(game, match) {
    openPage("table-page", `${game.title} · pencilzero`);
    Object.assign(this, { game, match, movers: [], moverNames: [], isPaused: false });
    if (!(match.shown >= 0 && match.shown <= match.moves.length)) match.shown = match.moves.length;
    this.coach = new Coach(this);
    this.editor = new Editor(this);
    this.board = new Board(byId("board"), byId("extra-moves"), {
      onMove: (move) =>
        this.editor.isOpen
          ? this.editor.change({ click: move })
          : this.play({ moves: [...this.position().moves, move] }),
      onMiss: (clicked) => this.editor.isOpen || this.report(this.explain(clicked)),
    });
    this.form = new Options(game, (options) =>
      this.begin({ options }, (error) => this.form.complain(error.message)),
    );
    this.form.show(match);
    offerRecords(this);
    fill(byId("title"), game.title);
    fill(byId("rules"), rulesText(game));
    byId("fresh").hidden = !game.has_difficulty;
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
      back: () => this.goTo((this.heading ?? this.match.shown) - 1),
      forward: () => this.goTo((this.heading ?? this.match.shown) + 1),
    };
    for (const [id, action] of Object.entries(actions)) byId(id).onclick = action;
    byId("typing").onsubmit = (event) => {
      event.preventDefault();
      if (this.board.isPlayable && !this.board.isLocked) this.play({ typed: byId("typed").value });
    };
    document.onkeydown = (event) => {
      const isTaken = event.ctrlKey || event.metaKey || event.altKey || this.editor.isOpen;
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
    const { options, instance, difficulty, position, to_move } = match;
    const moves = match.moves.slice(0, moveCount);
    return { game: this.game.name, options, instance, difficulty, position, to_move, moves };
  }

  /** Do one piece of work at a time: whatever was under way is dropped. */
  async attempt(task) {
    this.work?.abort();
    const { signal } = (this.work = new AbortController());
    byId("board").ariaBusy = true;
    this.heading = undefined;
    await this.report(task(signal));
    if (signal.aborted) return;
    this.heading = undefined;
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

  async explain(clicked) {
    const { reason } = await ask("refusal", { ...this.position(), clicked }, this.work.signal);
    this.notify(reason);
  }

  /** A new game, from the usual start unless `changes` give another. */
  begin(changes, onRefusal) {
    this.editor.close();
    this.start({ ...this.match, ...USUAL_START, ...changes, moves: [], shown: 0 }, onRefusal);
  }

  /** If the server refuses the match, nothing changes. */
  start(match, onRefusal = () => {}) {
    this.attempt(async (signal) => {
      const question = this.position(match.moves.length, match);
      const excuse = "Getting ready. A game is compiled the first time it is played…";
      const timer = setTimeout(() => signal.aborted || this.notify(excuse, "calm"), PATIENCE_MS);
      const answers = Promise.all([
        ask("agents", question, signal),
        ask("position", question, signal),
      ]);
      answers.catch((error) => signal.aborted || onRefusal(error));
      const [offer, end] = await answers.finally(() => clearTimeout(timer));
      if (this.view) this.keepInHistory();
      this.match = match;
      this.isPaused = false;
      this.seat(offer);
      this.record(end);
      await this.proceed(signal, match.shown === match.moves.length ? end : null);
    });
  }

  /** Moves are about to be dropped. The browser's Back button will bring them back. */
  keepInHistory() {
    const { moves, position, instance } = this.match;
    if (moves.length || position !== undefined || instance !== undefined)
      history.pushState(null, "", location.href);
  }

  /** Keep the players that still fit. One who was never chosen is `best`. */
  seat(offer) {
    if (JSON.stringify(offer) === JSON.stringify(this.offer)) return;
    const agents = [{ name: PERSON }, ...offer.agents];
    const fits = (seat) => agents.some(({ name }) => name === seat?.agent);
    const missing = [...this.match.seats, this.match.judge].filter((seat) => seat && !fits(seat));
    const names = [...new Set(missing.map(({ agent }) => agentTitle(agent)))].join(" or ");
    fill(byId("missing"), names && `There is no agent ${names} for this board, so best stands in.`);
    const seats = this.game.seats.map((_, place) => {
      const seat = this.match.seats[place];
      return fits(seat)
        ? seat
        : { agent: seat || place ? "best" : PERSON, strength: seat?.strength ?? 3 };
    });
    this.offer = offer;
    this.match.seats = seats;
    const row = (name, place) => seatRow(name, seats[place], agents, () => this.reseat());
    fill(byId("seats"), this.game.seats.map(row));
    this.coach.hire(offer.agents);
  }

  /** Someone who changes seats has none for a moment, and the agents must not play on. */
  reseat() {
    fill(byId("missing"));
    const hadPerson = this.view && !this.wasWatching;
    this.isPaused = this.hasNoPerson && (this.isPaused || hadPerson);
    this.show();
  }

  /** After a link that the server refused, none of it is kept. */
  restart() {
    const kept = this.view ? this.match : { ...USUAL_START, options: {} };
    this.form.show(kept);
    this.begin(kept);
  }

  generate() {
    const instance = Math.floor(Math.random() * 1e6);
    const changes = { instance, difficulty: byId("difficulty").valueAsNumber };
    this.form.show({ ...this.match, ...changes });
    this.begin(changes);
  }

  play(moves) {
    this.attempt(async (signal) => {
      const timer = setTimeout(() => this.notify("Waiting for the server…", "calm"), SLOW_MOVE_MS);
      this.board.lock(true);
      const view = await ask("position", { ...this.position(), ...moves }, signal).finally(() => {
        clearTimeout(timer);
        this.board.lock(false);
      });
      if (this.match.shown < this.match.moves.length) this.keepInHistory();
      byId("typed").value = "";
      this.isPaused &&= this.hasNoPerson;
      await this.proceed(signal, this.adopt(view));
    });
  }

  /** Take the view's moves as the whole game. */
  record({ moves, movers, mover_names: moverNames, returns }) {
    Object.assign(this, { movers, moverNames, isFinished: Boolean(returns) });
    this.match.moves = moves;
    this.coach.forget();
  }

  /** The same, and show its end. */
  adopt(view) {
    this.match.shown = view.moves.length;
    this.record(view);
    return view;
  }

  /** Take back moves up to and including a person's last. Nothing changes until the server answers. */
  undo() {
    const isPersons = (seat) => this.match.seats[seat].agent === PERSON;
    const place = this.movers.slice(0, this.match.shown).findLastIndex(isPersons);
    this.attempt(async (signal) => {
      const view = await ask(
        "position",
        this.position(place < 0 ? this.match.shown - 1 : place),
        signal,
      );
      if (this.match.shown < this.match.moves.length) this.keepInHistory();
      this.isPaused = place < 0;
      await this.proceed(signal, this.adopt(view));
    });
  }

  goTo(moveCount) {
    const shown = Math.max(0, Math.min(moveCount, this.match.moves.length));
    this.attempt(async (signal) => {
      this.heading = shown;
      const view = await ask("position", this.position(shown), signal);
      this.match.shown = shown;
      this.heading = undefined;
      await this.proceed(signal, view);
    });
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
    if (this.offer && !this.editor.isOpen) this.attempt((signal) => this.proceed(signal));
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
      this.draw(this.adopt(after));
    }
    await this.coach.comment(signal);
  }

  draw(view) {
    const { match } = this;
    this.view = view;
    history.replaceState(null, "", writeLink({ ...match, game: this.game.name }));
    const isPlayable = !view.returns && !this.isAgentsTurn;
    const write = (id, text) => fill(byId(id), inked(text, this.game.inks));
    this.board.show(view, { isPlayable });
    this.wasWatching = this.hasNoPerson;
    fill(byId("about-agents"), aboutAgents(this.game, [...match.seats, match.judge], this.offer));
    fill(byId("goal"), prose(view.goal));
    write("caption", view.caption);
    write("prompt", isPlayable ? view.prompt : view.reason).className = view.returns ? "over" : "";
    write("status", this.status()).className = view.returns ? "over" : "";
    for (const [seat, row] of [...byId("seats").children].entries())
      fill(row.firstChild, inked(view.names[seat], this.game.inks));
    byId("edit").hidden = !view.can_be_set_up;
    this.notify("");
    byId("findings").ariaBusy = true;
    this.listMoves();
    byId("undo").disabled = byId("back").disabled = match.shown === 0;
    byId("forward").disabled = match.shown === match.moves.length;
    byId("hint").disabled = Boolean(view.returns) || this.isAgentsTurn;
    byId("review").hidden = !match.moves.length;
    byId("review").className = this.isFinished ? "inviting" : "";
    fill(byId("pause"), this.isPaused ? "Resume" : "Pause").hidden =
      this.isFinished || !(this.isPaused || this.hasNoPerson);
  }

  status() {
    const { game, match, view } = this;
    if (view.returns) return result(view.names, view.returns);
    const name = view.names[view.to_move];
    const { agent } = match.seats[view.to_move];
    if (this.isAgentsTurn) return `${name} (${agentTitle(agent)}) is thinking…`;
    const isAlone = match.seats.filter((seat) => seat.agent === PERSON).length === 1;
    if (this.isPaused && agent !== PERSON) return `Paused, with ${name} to move`;
    if (game.seats.length === 1) return "Your move";
    return isAlone && agent === PERSON ? `Your move, ${name}` : `${name} to move`;
  }

  listMoves() {
    const entry = (move, place) => {
      const isMistake = this.coach.verdicts[place]?.is_mistake;
      const button = el("button", {
        className: `plain${isMistake ? " mistake" : ""}`,
        ariaCurrent: place + 1 === this.match.shown,
        title: this.moverNames[place],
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
