// What the judge is asked: hints, and the review of a game.

import { ask } from "./api.js";
import { BEST, beginsWith, isAgentsTurn, positionOf, recordOf } from "./match.js";
import { agentTitle } from "./players.js";

function askJudge(route, match, moveCount, signal) {
  return ask(route, { ...positionOf(match, moveCount), ...(match.judge ?? BEST) }, signal);
}

export const hint = (table) =>
  table.consult(async (state, signal) => {
    if (isAgentsTurn(state)) return;
    table.set({ notice: { text: "Thinking…" } });
    const { hint, source } = await askJudge("analysis", state.match, state.match.shown, signal);
    const advice = hint.move ? `Try ${hint.move}, says ${agentTitle(source)}. ` : "";
    table.set({ pointed: hint.move, notice: { text: advice + hint.warning, isError: !hint.move } });
  });

/** Judge the moves one at a time, so that each request is short and mistakes show at once.
 *
 * A review keeps the moves that it is about, so it stays while the game goes on or takes another
 * line. It stops when the table no longer holds it.
 */
export const review = (table) =>
  table.consult(async ({ match }) => {
    if (!match.moves.length) return;
    let own = { moves: match.moves, verdicts: [] };
    const isHeld = () => table.state.review === own && !table.isClosed;
    const add = (more) => isHeld() && table.set({ review: (own = { ...own, ...more }) });
    table.set({ review: own });
    try {
      while (isHeld() && own.verdicts.length < own.moves.length) {
        const verdict = await askJudge("review", match, own.verdicts.length + 1);
        add({ verdicts: [...own.verdicts, verdict] });
      }
      if (isHeld()) add(await ask("losses", aboutLosses(match, own.verdicts)));
    } catch (error) {
      add({ failure: error.message });
    }
  });

function aboutLosses(match, verdicts) {
  const outlooks = [verdicts[0].before, ...verdicts.map(({ after }) => after)];
  return {
    ...recordOf(match),
    outlooks: outlooks.map(({ chances, is_proved }) => ({ chances, is_proved })),
    mistaken: verdicts.filter(({ is_mistake }) => is_mistake).map(({ seat }) => seat),
  };
}

/** The mistake that the review found after so many moves, if the game still runs through there. */
export function mistakeAt({ match, review }, place) {
  const verdict = review?.verdicts[place];
  if (!verdict?.is_mistake || !beginsWith(match.moves, review.moves.slice(0, place))) return;
  return { better: verdict.better, worse: review.moves[place] };
}
