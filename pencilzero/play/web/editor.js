// Set up a position: by clicks on the board, or as the text of a diagram.

import { byId, el, menu, redraw } from "./dom.js";
import { begin, stopEditing } from "./match.js";

/** An action that changes the draft, as in `{ click: "a1" }`. */
export const edit = (once) => () => ({ once });

export function listenToEditor(table) {
  // Who is to move in a pasted diagram follows from its caption or its stones.
  const paste = () => {
    const draft = byId("diagram").value || "\n";
    if (draft !== table.state.match.draft) table.act(() => ({ draft, draft_to_move: undefined }));
  };
  const use = ({ sketch }) =>
    !sketch || sketch.problem ? {} : begin({ position: sketch.draft, to_move: sketch.to_move })();
  byId("edit").onclick = () => table.act(() => ({ draft: "" }));
  byId("clear").onclick = () => table.act(edit({ clear: true }));
  byId("cancel").onclick = () => table.act(stopEditing);
  byId("diagram").onchange = paste;
  byId("use-position").onclick = () => {
    if (!table.state.isBusy) paste(); // If the text was refused before, it is refused again.
    table.act(use);
  };
}

export function drawEditor({ sketch }, table) {
  byId("editor").hidden = byId("editor-tools").hidden = !sketch;
  document.querySelector(".table").classList.toggle("editing", Boolean(sketch));
  const field = (name, choices, value, actionFor) => {
    const onchange = ({ target }) => table.act(actionFor(target.value));
    return el("label", { className: "row" }, name, menu(name, choices, value, onchange));
  };
  const setMover = (seat) => () => ({ draft_to_move: Number(seat) });
  const noteField = ({ name, value, choices }) => {
    const pairs = choices.map((choice) => [choice, choice]);
    return field(name, pairs, value, (choice) => edit({ note: `${name}: ${choice}` }));
  };
  redraw("editor-notes", sketch, () => {
    if (!sketch) return;
    byId("diagram").value = sketch.draft;
    const mover = field("to move", [...sketch.names.entries()], sketch.to_move, setMover);
    return [mover, sketch.notes.map(noteField)];
  });
}
