// Set up a position: by clicks on the board, or as the text of a diagram.

import { ask } from "./api.js";
import { byId, el, fill, inked, menu } from "./dom.js";

export class Editor {
  constructor(table) {
    this.table = table;
    this.changes = Promise.resolve();
    byId("edit").onclick = () => this.open();
    byId("clear").onclick = () => this.change({ clear: true });
    byId("diagram").onchange = ({ target }) => this.change({ draft: target.value || "\n" });
    byId("cancel").onclick = () => this.leave(() => table.show());
    byId("use-position").onclick = () => this.use();
  }

  get isOpen() {
    return !byId("editor").hidden;
  }

  open() {
    this.table.work?.abort();
    this.sketch = {};
    this.change({});
  }

  close() {
    byId("editor").hidden = true;
    document.querySelector(".table").classList.remove("editing");
  }

  /** What was clicked or typed last may still be on its way. */
  async leave(then) {
    await this.changes;
    this.close();
    then();
  }

  async use() {
    await this.changes;
    const { draft: position, to_move, problem } = this.sketch;
    if (problem || this.isMisread) return;
    this.leave(() => this.table.begin({ position, to_move }));
  }

  /** Changes queue, so that quick clicks all count. */
  change(change) {
    const { table } = this;
    byId("board").ariaBusy = true;
    const last = (this.changes = this.changes.then(async () => {
      const { draft, to_move: draft_to_move } = this.sketch;
      this.isMisread = "draft" in change;
      const question = { ...table.position(), draft, draft_to_move, ...change };
      await table.report(ask("sketch", question).then((sketch) => this.draw(sketch)));
      if (last === this.changes) byId("board").ariaBusy = false;
    }));
  }

  draw(sketch) {
    const { table } = this;
    Object.assign(this, { sketch, isMisread: false });
    byId("editor").hidden = false;
    document.querySelector(".table").classList.add("editing");
    table.board.show(sketch, { isPlayable: true, repeats: true });
    byId("diagram").value = sketch.draft;
    fill(byId("status"), "Setting up").className = "";
    fill(byId("prompt"), "Each click on a place gives it its next mark.");
    fill(byId("caption"), inked(sketch.result ?? "", table.game.inks));
    table.notify(sketch.problem ?? "");
    byId("use-position").disabled = Boolean(sketch.problem);
    const field = (name, choices, value, change) =>
      el(
        "label",
        { className: "row" },
        name,
        menu(name, choices, value, ({ target }) => this.change(change(target.value))),
      );
    fill(
      byId("editor-notes"),
      field("to move", [...sketch.names.entries()], sketch.to_move, (seat) => ({
        draft_to_move: Number(seat),
      })),
      sketch.notes.map(({ name, value, choices }) =>
        field(
          name,
          choices.map((choice) => [choice, choice]),
          value,
          (choice) => ({ note: `${name}: ${choice}` }),
        ),
      ),
    );
  }
}
