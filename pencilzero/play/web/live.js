// The analysis view's search, which is shown as it changes.
//
// The judge first takes its usual look at a position. The search then goes on, a request after
// another, until it is stopped or has a proof. Whatever it has found by then stays on show.

import { follow } from "./api.js";
import { BEST, hasPerson, isAgentsTurn, positionOf } from "./match.js";

const UNASKED_MS = 60_000; // so that a page that is left open does not keep the machine busy

/** Whether the analysis view is open, and the judge has yet to finish its first look. */
export function awaitsAnalysis(state) {
  const isPassing = isAgentsTurn(state) && hasPerson(state.match);
  const isAwaited = !state.analysis || state.analysis.isGlimpse;
  return state.isAnalysing && isAwaited && state.view?.returns === null && !isPassing;
}

/** Start the search that the view needs. The promise is kept once the first look is done. */
export const analyse = (table) =>
  table.consult(async (state, moment) => {
    const search = new AbortController();
    state.search?.abort();
    moment.addEventListener("abort", () => search.abort(), { signal: search.signal });
    table.set({ search });
    if (awaitsAnalysis(state)) await look(table, search.signal, false);
    table.report(goOn(table, search));
  });

/** The view's own button: stop the search, or let it go on. Later positions do likewise. */
export function toggleSearch(table) {
  const goesOn = !table.state.search;
  halt(table);
  table.set({ goesOn });
  if (goesOn) analyse(table);
}

/** End the search, and keep what it has found. */
export function halt(table) {
  const { search, analysis } = table.state;
  if (!analysis) return;
  search?.abort();
  table.set({ search: undefined, analysis: { ...analysis, isGlimpse: false } });
}

async function goOn(table, search) {
  const end = Date.now() + UNASKED_MS;
  const isWanted = ({ goesOn, analysis }) => goesOn ?? (!analysis.is_shared && Date.now() < end);
  const isOpen = (state) => state.isAnalysing && state.analysis?.may_go_on && !isAgentsTurn(state);
  try {
    while (!search.signal.aborted && isOpen(table.state) && isWanted(table.state))
      await look(table, search.signal, true);
  } finally {
    if (table.state.search === search) table.set({ search: undefined });
  }
}

/** One request. If a later one fails, that is a notice, and the findings stay. */
async function look(table, signal, is_further) {
  const { match } = table.state;
  const question = { ...positionOf(match), ...(match.judge ?? BEST), is_further };
  try {
    for await (const found of follow("live", question, signal))
      table.set({ analysis: { ...found, isGlimpse: !is_further && !found.is_final } });
  } catch (error) {
    if (is_further) throw error;
    if (!signal.aborted) table.set({ analysis: { failure: error.message } });
  }
}
