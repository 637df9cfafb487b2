// Hints, the analysis view and the review of a game.

import { ask } from "./api.js";
import { aside, byId, fill } from "./dom.js";
import { agentTitle, seatRow } from "./forms.js";
import { findings, mistake } from "./reports.js";

export class Coach {
  constructor(table) {
    this.table = table;
    this.isAnalysing = false;
    this.verdicts = [];
  }

  hire(agents) {
    const { match } = this.table;
    const thinkers = agents.filter(({ name }) => name !== "random");
    if (!thinkers.some(({ name }) => name === match.judge?.agent)) delete match.judge;
    this.analyst = match.judge ?? { agent: "best", strength: 3 };
    const onchange = () => {
      this.table.match.judge = this.analyst;
      this.forget();
      this.table.show();
    };
    fill(byId("analyst"), seatRow("Judge", this.analyst, thinkers, onchange));
  }

  ask(route, moveCount, signal) {
    return ask(route, { ...this.table.position(moveCount), ...this.analyst }, signal);
  }

  toggleAnalysis() {
    this.isAnalysing = !this.isAnalysing;
    byId("analyse").ariaPressed = this.isAnalysing;
    byId("analysis").hidden = !this.isAnalysing;
    fill(byId("findings"), aside("Thinking…"));
    this.table.show();
  }

  /** Say what there is to say about the position that has just been drawn. */
  async comment(signal) {
    const { board, game, match, view } = this.table;
    const verdict = this.verdicts[match.shown];
    const tips = verdict?.is_mistake
      ? { better: verdict.better, worse: match.moves[match.shown] }
      : {};
    board.point(tips);
    if (!this.isAnalysing) return;
    const say = (content) => (fill(byId("findings"), content).ariaBusy = false);
    if (view.returns) return say(aside("The game is over."));
    const analysis = await this.ask("analysis", match.shown, signal).catch((error) => {
      if (!signal.aborted) say(aside("No analysis of this position."));
      throw error;
    });
    const onPoint = (move) => board.point(move ? { better: move } : tips);
    say(findings(view.names, game.inks, analysis, onPoint));
    board.heat(analysis.moves);
  }

  async hint(signal) {
    const { table } = this;
    table.notify("Thinking…", "calm");
    const { hint, source } = await this.ask("analysis", table.match.shown, signal);
    if (!hint.move) return table.notify(hint.warning);
    table.board.point({ better: hint.move });
    table.notify(`Try ${hint.move}, says ${agentTitle(source)}. ${hint.warning}`.trim(), "calm");
  }

  /** Judge the moves one at a time, so that each request is short and mistakes show at once. */
  async review() {
    const { table } = this;
    const { moves } = table.match;
    this.forget();
    const { signal } = (this.reviewing = new AbortController());
    byId("verdicts").hidden = false;
    byId("verdicts").scrollIntoView({ block: "nearest" });
    for (const [place, move] of moves.entries()) {
      fill(byId("verdict"), `Looking at move ${place + 1} of ${moves.length}…`);
      const verdict = await this.ask("review", place + 1, signal).catch((error) => {
        if (!signal.aborted)
          fill(
            byId("verdict"),
            `The review stopped at move ${place + 1} of ${moves.length}. ${error.message}`,
          );
        throw error;
      });
      this.verdicts.push(verdict);
      if (!verdict.is_mistake) continue;
      byId("mistakes").append(
        mistake(place + 1, table.game.inks, move, verdict, () => table.goTo(place)),
      );
      table.listMoves();
    }
    const count = byId("mistakes").children.length;
    const found = `${count} mistake${count > 1 ? "s" : ""} found. Choose one to see it on the board.`;
    const judges = new Set(this.verdicts.map((verdict) => agentTitle(verdict.judged_by)));
    fill(
      byId("verdict"),
      count ? found : "No mistakes found.",
      ` Judged by ${[...judges].join(" and ")}.`,
    );
    const outlooks = [this.verdicts[0].before, ...this.verdicts.map(({ after }) => after)];
    const question = {
      ...table.position(outlooks.length - 1),
      outlooks: outlooks.map(({ chances, is_proved }) => ({ chances, is_proved })),
      mistaken: this.verdicts.filter(({ is_mistake }) => is_mistake).map(({ seat }) => seat),
    };
    const { sentences } = await ask("losses", question, signal);
    byId("verdict").append(...sentences.map((sentence) => ` ${sentence}`));
  }

  forget() {
    this.reviewing?.abort();
    this.verdicts = [];
    byId("verdicts").hidden = true;
    fill(byId("mistakes"));
  }
}
